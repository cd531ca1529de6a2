"""The ops that need no shader and that TensorFlow runs on any device itself.

They make, relabel, route or copy tensors. Its kernels that compute on the host are not listed.
"""

from tools.op_table.rows import Part
from tools.op_table.traits import Trait

# These have no row to say it in.
FUSED_BUILT_INS = {
    "Reshape": Part("Reshape"),
    "Squeeze": Part("Squeeze"),
    "ExpandDims": Part("ExpandDims"),
    "ReadVariableOp": Part("Read"),
}
_WITH_TRAIT = {
    Trait.PASSES_ON | Trait.NEVER_SHRINKS: """
        Identity StopGradient PreventGradient EnsureShape Reshape ExpandDims Squeeze""",
    Trait.MEASURES: "Shape ShapeN Size Rank",
    Trait.SWITCH: "Switch RefSwitch _SwitchN",
    Trait.MERGE: "Merge RefMerge",
    Trait.ENTER: "Enter RefEnter",
    Trait.EXIT: "Exit RefExit",
    Trait.NEXT_ITERATION: "NextIteration RefNextIteration",
    Trait.LEAVES_NO_TRACE: """
        _Arg Assert ReadVariableOp VarHandleOp VarIsInitializedOp VariableShape Variable VariableV2
        TemporaryVariable StackV2 StackPushV2 StackPopV2 RandomShuffle RandomGamma
        RandomPoissonV2 ParameterizedTruncatedNormal Timestamp LookupTableFindV2 LookupTableSizeV2
        HashTableV2 FIFOQueueV2 RandomShuffleQueueV2 PaddingFIFOQueueV2 IteratorV2
        TensorArrayV3 TensorArrayReadV3 TensorArrayWriteV3 TensorArrayGatherV3 TensorArrayScatterV3
        TensorArraySizeV3 TensorArrayGradV3""",
    Trait.NEVER_SIGNALS: """
        _Retval IteratorGetNext IteratorGetNextAsOptional IteratorGetNextSync PrintV2 Print
        MultiDeviceIteratorGetNextFromShard MultiDeviceIteratorToStringHandle
        WriteSummary WriteScalarSummary WriteHistogramSummary LookupTableInsertV2 SaveV2 RestoreV2
        CollectiveReduceV2 CollectiveGatherV2 CollectiveBcastSendV2 CollectiveBcastRecvV2
        CollectiveReduce CollectiveGather CollectiveBcastSend CollectiveBcastRecv""",
}
BUILT_IN_TRAITS = {name: trait for trait, names in _WITH_TRAIT.items() for name in names.split()}

BUILT_IN: list[str] = """
    Const EnsureShape ExpandDims Identity IdentityN Placeholder PlaceholderWithDefault
    PreventGradient Rank Reshape Shape ShapeN Size Squeeze StopGradient

    Enter Exit LoopCond Merge NextIteration NoOp Switch
    Case If PartitionedCall StatefulPartitionedCall StatelessIf StatelessWhile While

    DestroyResourceOp DestroyTemporaryVariable IsVariableInitialized ReadVariableOp RefIdentity
    RefSwitch TemporaryVariable VarHandleOp VarIsInitializedOp VariableShape VariableV2

    EmptyTensorList TensorListConcat TensorListConcatLists TensorListConcatV2
    TensorListElementShape TensorListFromTensor TensorListGather TensorListGetItem TensorListLength
    TensorListPopBack TensorListPushBack TensorListPushBackBatch TensorListReserve TensorListResize
    TensorListScatter TensorListScatterIntoExistingList TensorListScatterV2 TensorListSetItem
    TensorListSplit TensorListStack

    OptionalFromValue OptionalGetValue OptionalHasValue OptionalNone
    FIFOQueueV2 QueueDequeueV2 QueueEnqueueV2 QueueSizeV2 Stage Unstage
    StackCloseV2 StackPopV2 StackPushV2 StackV2
""".split()  # noqa: SIM905

"""The ops that need no shader and that TensorFlow runs on any device itself.

They make, relabel, route or copy tensors. Its kernels that compute on the host are not listed.
"""

from tools.op_table.rows import Part

# These have no row to say it in.
FUSED_BUILT_INS = {
    "Reshape": Part("Reshape"),
    "Squeeze": Part("Squeeze"),
    "ExpandDims": Part("ExpandDims"),
    "ReadVariableOp": Part("Read"),
}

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

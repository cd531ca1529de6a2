101 stdcall D3D12CreateDevice(ptr long ptr ptr)
@ stdcall D3D12SerializeRootSignature(ptr long ptr ptr)
@ stdcall rig_faults()
@ stdcall rig_list_adapters(long)

//! The calls with a null pointer or callback.

use super::{Objects, failing};
use crate::prelude::*;

impl Objects {
    /// Passes null in every place that needs a pointer or a callback.
    pub fn calls_with_null_pointers(&self) -> Vec<Status> {
        let Self {
            platform,
            device,
            host,
            queue,
            event,
            program,
            kernel,
            list,
            memory,
        } = *self;
        let lock = OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY;
        failing(|out| {
            vec![
                ol!(olIterateDevices(None, null_mut())),
                ol!(olGetPlatformInfo(
                    platform,
                    OL_PLATFORM_INFO_BACKEND,
                    4,
                    null_mut()
                )),
                ol!(olGetPlatformInfoSize(
                    platform,
                    OL_PLATFORM_INFO_BACKEND,
                    null_mut()
                )),
                ol!(olPlatformRegisterRPCCallback(platform, None)),
                ol!(olGetDeviceInfo(device, OL_DEVICE_INFO_TYPE, 4, null_mut())),
                ol!(olGetDeviceInfoSize(device, OL_DEVICE_INFO_TYPE, null_mut())),
                ol!(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 64, null_mut())),
                ol!(olMemAllocAligned(
                    device,
                    OL_ALLOC_TYPE_DEVICE,
                    64,
                    64,
                    null_mut()
                )),
                ol!(olMemFree(null_mut())),
                ol!(olGetMemInfo(null(), OL_MEM_INFO_SIZE, 8, out)),
                ol!(olGetMemInfo(memory, OL_MEM_INFO_SIZE, 8, null_mut())),
                ol!(olGetMemInfoSize(null(), OL_MEM_INFO_SIZE, out.cast())),
                ol!(olGetMemInfoSize(memory, OL_MEM_INFO_SIZE, null_mut())),
                ol!(olMemcpy(queue, null_mut(), device, out, host, 0)),
                ol!(olMemcpy(queue, memory, device, null(), host, 0)),
                ol!(olMemFill(queue, null_mut(), 4, out, 4)),
                ol!(olMemFill(queue, memory, 4, null(), 4)),
                ol!(olMemPrefetch(queue, 1, null_mut(), out.cast(), 0)),
                ol!(olMemPrefetch(queue, 1, out.cast(), null(), 0)),
                ol!(olMemRegister(device, null_mut(), 8, lock, out.cast())),
                ol!(olMemRegister(device, out, 8, lock, null_mut())),
                ol!(olMemUnregister(device, null_mut(), 0)),
                ol!(olCreateQueue(device, null_mut())),
                ol!(olGetQueueInfo(queue, OL_QUEUE_INFO_DEVICE, 8, null_mut())),
                ol!(olGetQueueInfoSize(queue, OL_QUEUE_INFO_DEVICE, null_mut())),
                ol!(olLaunchHostFunction(queue, None, null_mut())),
                ol!(olCreateEvent(queue, OL_EVENT_FLAGS_NONE, null_mut())),
                ol!(olWaitEvents(queue, null_mut(), 0)),
                ol!(olGetEventInfo(event, OL_EVENT_INFO_QUEUE, 8, null_mut())),
                ol!(olGetEventInfoSize(event, OL_EVENT_INFO_QUEUE, null_mut())),
                ol!(olGetEventElapsedTime(event, event, null_mut())),
                ol!(olCreateProgram(device, null(), 8, out.cast())),
                ol!(olCreateProgram(device, out, 8, null_mut())),
                ol!(olIsValidBinary(device, null(), 8, out.cast())),
                ol!(olIsValidBinary(device, out, 8, null_mut())),
                ol!(olGetSymbol(
                    program,
                    null(),
                    OL_SYMBOL_KIND_KERNEL,
                    out.cast()
                )),
                ol!(olGetSymbol(
                    program,
                    c"iota".as_ptr(),
                    OL_SYMBOL_KIND_KERNEL,
                    null_mut()
                )),
                ol!(olGetSymbolInfo(kernel, OL_SYMBOL_INFO_KIND, 4, null_mut())),
                ol!(olGetSymbolInfoSize(kernel, OL_SYMBOL_INFO_KIND, null_mut())),
                ol!(olLaunchKernel(
                    queue,
                    device,
                    kernel,
                    null(),
                    null(),
                    0,
                    null_mut(),
                    null()
                )),
                ol!(olCalculateOptimalOccupancy(device, kernel, 0, null_mut())),
                ol!(olGetKernelMaxCooperativeGroupCount(
                    device,
                    kernel,
                    null(),
                    out.cast()
                )),
                ol!(olGetKernelMaxCooperativeGroupCount(
                    device,
                    kernel,
                    &self.launch().size,
                    null_mut()
                )),
                ol!(olxGetDeviceCount(platform, null_mut())),
                ol!(olxGetDevice(platform, 0, null_mut())),
                ol!(olxGetDeviceOrdinal(device, null_mut())),
                ol!(olxGetCurrentDevice(null_mut())),
                ol!(olxGetDeviceInfo(
                    device,
                    OLX_DEVICE_INFO_HOST_ATOMICS,
                    1,
                    null_mut()
                )),
                ol!(olxGetDeviceInfoSize(
                    device,
                    OLX_DEVICE_INFO_HOST_ATOMICS,
                    null_mut()
                )),
                ol!(olxGetQueueInfo(
                    queue,
                    OLX_QUEUE_INFO_NATIVE_HANDLE,
                    8,
                    null_mut()
                )),
                ol!(olxGetQueueInfoSize(
                    queue,
                    OLX_QUEUE_INFO_NATIVE_HANDLE,
                    null_mut()
                )),
                ol!(olxGetKernelInfo(
                    kernel,
                    OLX_KERNEL_INFO_MAX_GROUP_SIZE,
                    4,
                    null_mut()
                )),
                ol!(olxGetKernelInfoSize(
                    kernel,
                    OLX_KERNEL_INFO_MAX_GROUP_SIZE,
                    null_mut()
                )),
                ol!(olxLaunchCooperativeKernelMultiDevice(null(), 1, 0)),
                ol!(olxMemcpy2D(
                    queue,
                    null_mut(),
                    4,
                    device,
                    out,
                    4,
                    host,
                    4,
                    1
                )),
                ol!(olxMemcpy2D(queue, memory, 4, device, null(), 4, host, 4, 1)),
                ol!(olxMemcpy3D(queue, null())),
                ol!(olxMemcpy3D(queue, &self.box_copy(null_mut()))),
                ol!(olxCreateCommandList(device, null_mut())),
                ol!(olxRecordLaunch(
                    list,
                    kernel,
                    null(),
                    null(),
                    0,
                    null_mut(),
                    null()
                )),
                ol!(olxRecordMemcpy(list, null_mut(), device, out, host, 4)),
                ol!(olxRecordMemFill(list, memory, 4, null(), 4)),
                ol!(olxIteratePlugins(None, null_mut())),
            ]
        })
    }
}

/* An NVTX tool that prints its ranges, written against NVIDIA's header as Nsight is. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int push(const char *name) { return printf("push %s\n", name); }
static int pop(void) { return puts("pop"); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const NvtxExportTableVersionInfo *const version = get_table(NVTX_ETID_VERSIONINFO);
  const NvtxExportTableCallbacks *const callbacks = get_table(NVTX_ETID_CALLBACKS);
  if (version->struct_size != sizeof *version || version->version != NVTX_VERSION ||
      callbacks->struct_size != sizeof *callbacks)
    return 0;
  version->SetInjectionNvtxVersion(NVTX_VERSION);

  const unsigned sizes[] = {NVTX_CBID_CORE_SIZE,   NVTX_CBID_CUDA_SIZE,  NVTX_CBID_OPENCL_SIZE,
                            NVTX_CBID_CUDART_SIZE, NVTX_CBID_CORE2_SIZE, NVTX_CBID_SYNC_SIZE};
  NvtxFunctionTable table = NULL;
  for (unsigned module = NVTX_CB_MODULE_SYNC, size = 0; module >= NVTX_CB_MODULE_CORE; module--) {
    if (!callbacks->GetModuleFunctionTable((NvtxCallbackModule)module, &table, &size) || size != sizes[module - 1])
      return 0;
    for (unsigned k = 1; k < size; k++) *table[k] = NULL;
  }
  *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
  return 1;
}

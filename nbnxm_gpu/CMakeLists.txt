halite_module(nbnxm_gpu SOURCES pair_kernel.cu prune.cu prune_few_rows.cu search.cu PUBLIC halite_nbnxm)
# On the host these kernels serve the emulator alone, where optimising fully costs more time than it saves.
target_compile_options(halite_nbnxm_gpu PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O1,-O1>)

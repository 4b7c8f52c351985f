halite_room(nbnxm_gpu SOURCES pair_kernel.cu prune.cu search.cu PUBLIC halite_nbnxm)

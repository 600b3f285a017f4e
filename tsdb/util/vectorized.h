/* Marks a function that is plain loops over a column. It is compiled again for processors with AVX2
 * and with AVX-512, and the loader picks; sanitizers cannot run that early. */
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&                \
    !defined(__SANITIZE_THREAD__)
#define VECTORIZED                                                                                 \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define VECTORIZED
#endif

/* GenMC's names for threads. Its hints about accesses do not change what those do. */

#ifndef __GENMC_H
#define __GENMC_H
#include <pthread.h>

#define __VERIFIER_thread_t pthread_t
#define __VERIFIER_spawn(function, argument) ({ \
	pthread_t __spawned; \
	pthread_create(&__spawned, 0, function, argument); \
	__spawned; \
})
#define __VERIFIER_spawn_symmetric(function, argument, twin) __VERIFIER_spawn(function, argument)
#define __VERIFIER_join(thread) ({ \
	void *__returned; \
	pthread_join(thread, &__returned); \
	__returned; \
})
#define __VERIFIER_join_symmetric(thread) ((void)pthread_join(thread, 0))

#define __VERIFIER_local_write(write) do { write; } while (0)
#define __VERIFIER_helped_CAS(update) do { update; } while (0)
#define __VERIFIER_helping_CAS(update) do { update; } while (0)
#define __VERIFIER_speculative_read(read) (read)
#define __VERIFIER_confirming_read(read) (read)
#define __VERIFIER_confirming_CAS(update) (update)
#define __VERIFIER_optional(code) do { \
	if (__VERIFIER_nondet_bool()) { \
		code; \
		__VERIFIER_assume(0); \
	} \
} while (0)

#endif

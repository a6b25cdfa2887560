/* The threads of C11, in terms of those of POSIX. */

#ifndef __THREADS_H
#define __THREADS_H
#include <pthread.h>

#define thrd_t pthread_t
#define mtx_t pthread_mutex_t
#define cnd_t pthread_cond_t
#define once_flag pthread_once_t
typedef int (*thrd_start_t)(void *);

#define thrd_success 0
#define thrd_busy EBUSY
#define thrd_error EINVAL
#define thrd_nomem ENOMEM
#define thrd_timedout ETIMEDOUT
#define mtx_plain 0
#define mtx_timed 2
#define mtx_recursive PTHREAD_MUTEX_RECURSIVE
#define ONCE_FLAG_INIT PTHREAD_ONCE_INIT

#define thrd_create(thread, function, argument) \
	pthread_create(thread, 0, (void *(*)(void *))(function), argument)
#define thrd_join(thread, result) ({ \
	void *__returned; \
	int *__result = (result); \
	pthread_join(thread, &__returned); \
	if (__result) \
		*__result = (int)(long)__returned; \
	thrd_success; \
})
#define thrd_exit(result) pthread_exit((void *)(long)(result))
#define thrd_current pthread_self
#define thrd_detach pthread_detach
#define thrd_equal pthread_equal
#define thrd_sleep nanosleep
#define thrd_yield sched_yield
#define call_once pthread_once

#define mtx_init(mutex, type) __mutex_init_as(mutex, (type) & ~mtx_timed)
#define mtx_destroy pthread_mutex_destroy
#define mtx_lock pthread_mutex_lock
#define mtx_trylock pthread_mutex_trylock
#define mtx_unlock pthread_mutex_unlock

#define cnd_init(condition) pthread_cond_init(condition, 0)
#define cnd_destroy pthread_cond_destroy
#define cnd_wait pthread_cond_wait
#define cnd_timedwait pthread_cond_timedwait
#define cnd_signal pthread_cond_signal
#define cnd_broadcast pthread_cond_broadcast

#endif

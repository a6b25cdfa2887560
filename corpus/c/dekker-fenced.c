// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

atomic_int wants[2];
atomic_int turn;
atomic_int owner;

static void run(int me)
{
	int other = 1 - me;

	atomic_store_explicit(&wants[me], 1, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	while (atomic_load_explicit(&wants[other], memory_order_acquire)) {
		if (atomic_load_explicit(&turn, memory_order_acquire) != me) {
			atomic_store_explicit(&wants[me], 0, memory_order_release);
			while (atomic_load_explicit(&turn, memory_order_acquire) != me)
				;
			atomic_store_explicit(&wants[me], 1, memory_order_release);
			atomic_thread_fence(memory_order_seq_cst);
		}
	}
	atomic_store_explicit(&owner, me + 1, memory_order_release);
	assert(atomic_load_explicit(&owner, memory_order_acquire) == me + 1);
	atomic_store_explicit(&turn, other, memory_order_release);
	atomic_store_explicit(&wants[me], 0, memory_order_release);
}

static void *thread0(void *arg)
{
	run(0);
	return NULL;
}

static void *thread1(void *arg)
{
	run(1);
	return NULL;
}

int main(void)
{
	pthread_t t0, t1;

	pthread_create(&t0, NULL, thread0, NULL);
	pthread_create(&t1, NULL, thread1, NULL);
	pthread_join(t0, NULL);
	pthread_join(t1, NULL);
	return 0;
}

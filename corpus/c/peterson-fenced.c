// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

atomic_int flag0, flag1, turn;
atomic_int owner;

static void *thread0(void *arg)
{
	atomic_store_explicit(&flag0, 1, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	atomic_store_explicit(&turn, 1, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	while (atomic_load_explicit(&flag1, memory_order_acquire) == 1 &&
	       atomic_load_explicit(&turn, memory_order_acquire) == 1)
		;
	atomic_store_explicit(&owner, 1, memory_order_release);
	assert(atomic_load_explicit(&owner, memory_order_acquire) == 1);
	atomic_store_explicit(&flag0, 0, memory_order_release);
	return NULL;
}

static void *thread1(void *arg)
{
	atomic_store_explicit(&flag1, 1, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	atomic_store_explicit(&turn, 0, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	while (atomic_load_explicit(&flag0, memory_order_acquire) == 1 &&
	       atomic_load_explicit(&turn, memory_order_acquire) == 0)
		;
	atomic_store_explicit(&owner, 2, memory_order_release);
	assert(atomic_load_explicit(&owner, memory_order_acquire) == 2);
	atomic_store_explicit(&flag1, 0, memory_order_release);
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

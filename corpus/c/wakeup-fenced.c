// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

atomic_int work, sleeping, wakeup;

static void *worker(void *arg)
{
	atomic_store_explicit(&sleeping, 1, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	if (!atomic_load_explicit(&work, memory_order_acquire)) {
		while (!atomic_load_explicit(&wakeup, memory_order_acquire))
			;
	}
	assert(atomic_load_explicit(&work, memory_order_acquire) == 1);
	return NULL;
}

static void *submitter(void *arg)
{
	atomic_store_explicit(&work, 1, memory_order_release);
	atomic_thread_fence(memory_order_seq_cst);
	if (atomic_load_explicit(&sleeping, memory_order_acquire))
		atomic_store_explicit(&wakeup, 1, memory_order_release);
	return NULL;
}

int main(void)
{
	pthread_t t0, t1;

	pthread_create(&t0, NULL, worker, NULL);
	pthread_create(&t1, NULL, submitter, NULL);
	pthread_join(t0, NULL);
	pthread_join(t1, NULL);
	return 0;
}

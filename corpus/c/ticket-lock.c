// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#define THREADS 3

atomic_int next_ticket, now_serving;
int counter;

static void lock(void)
{
	int ticket = atomic_fetch_add_explicit(&next_ticket, 1, memory_order_acq_rel);

	while (atomic_load_explicit(&now_serving, memory_order_acquire) != ticket)
		;
}

static void unlock(void)
{
	int current = atomic_load_explicit(&now_serving, memory_order_acquire);

	atomic_store_explicit(&now_serving, current + 1, memory_order_release);
}

static void *worker(void *arg)
{
	lock();
	counter++;
	unlock();
	return NULL;
}

int main(void)
{
	pthread_t t[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&t[i], NULL, worker, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(t[i], NULL);
	assert(counter == THREADS);
	return 0;
}

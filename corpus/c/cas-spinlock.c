// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#define THREADS 3

atomic_int locked;
int counter;

static void lock(void)
{
	int expected = 0;

	while (!atomic_compare_exchange_strong_explicit(&locked, &expected, 1,
							memory_order_acq_rel, memory_order_acquire))
		expected = 0;
}

static void unlock(void)
{
	atomic_store_explicit(&locked, 0, memory_order_release);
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

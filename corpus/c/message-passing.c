// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

int payload;
atomic_int ready;

static void *producer(void *arg)
{
	payload = 42;
	atomic_store_explicit(&ready, 1, memory_order_release);
	return NULL;
}

static void *consumer(void *arg)
{
	while (!atomic_load_explicit(&ready, memory_order_acquire))
		;
	assert(payload == 42);
	return NULL;
}

int main(void)
{
	pthread_t t0, t1;

	pthread_create(&t0, NULL, producer, NULL);
	pthread_create(&t1, NULL, consumer, NULL);
	pthread_join(t0, NULL);
	pthread_join(t1, NULL);
	return 0;
}

// sc: safe, ra: assertion, c11: assertion or data-race
// Without fences the writer may miss the hazard pointer while the reader misses the new object.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

_Atomic(int *) current, hazard;

static void *reader(void *arg)
{
	int *object;

	do {
		object = atomic_load_explicit(&current, memory_order_acquire);
		atomic_store_explicit(&hazard, object, memory_order_release);
	} while (object != atomic_load_explicit(&current, memory_order_acquire));
	assert(*object == 0);
	atomic_store_explicit(&hazard, NULL, memory_order_release);
	return NULL;
}

static void *writer(void *arg)
{
	int *old = atomic_exchange_explicit(&current, calloc(1, sizeof(int)), memory_order_acq_rel);

	while (atomic_load_explicit(&hazard, memory_order_acquire) == old)
		;
	free(old);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	atomic_init(&current, calloc(1, sizeof(int)));
	pthread_create(&first, NULL, reader, NULL);
	pthread_create(&second, NULL, writer, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

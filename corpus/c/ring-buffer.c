// sc: safe, ra: safe, c11: safe
// A queue for one producer and one consumer, who polls with goto and counts the turns.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#define SIZE 2

struct {
	int items[SIZE];
	atomic_uint read, written;
} ring;

static void *producer(void *arg)
{
	for (unsigned i = 0; i < 3; i++) {
		while (i - atomic_load_explicit(&ring.read, memory_order_acquire) == SIZE)
			;
		ring.items[i % SIZE] = 10 + i;
		atomic_store_explicit(&ring.written, i + 1, memory_order_release);
	}
	return NULL;
}

static void *consumer(void *arg)
{
	for (unsigned i = 0; i < 3; i++) {
		unsigned spins = 0;
retry:
		if (atomic_load_explicit(&ring.written, memory_order_acquire) == i) {
			spins++;
			goto retry;
		}
		assert(ring.items[i % SIZE] == 10 + i);
		atomic_store_explicit(&ring.read, i + 1, memory_order_release);
	}
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, producer, NULL);
	pthread_create(&second, NULL, consumer, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

// sc: safe, ra: safe, c11: safe
// A bounded queue in which each cell's sequence number says whose turn it is.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#define SIZE 2

struct cell {
	atomic_long sequence;
	int value;
} cells[SIZE] = { { 0 }, { 1 } };
atomic_long writes, reads;
int sum;

/* A cell is ready once its sequence number is `lead` ahead of the position. */
static bool claim(atomic_long *counter, long lead, long *claimed)
{
	long position = *counter;

	for (;;) {
		long ahead = cells[position % SIZE].sequence - (position + lead);

		if (ahead < 0)
			return false;
		if (ahead > 0)
			position = *counter;
		else if (atomic_compare_exchange_weak(counter, &position, position + 1))
			break;
	}
	*claimed = position;
	return true;
}

static void *producer(void *arg)
{
	long position;

	while (!claim(&writes, 0, &position))
		;
	cells[position % SIZE].value = (long)arg;
	cells[position % SIZE].sequence = position + 1;
	return NULL;
}

static void *consumer(void *arg)
{
	for (int i = 0; i < 2; i++) {
		long position;

		while (!claim(&reads, 1, &position))
			;
		sum += cells[position % SIZE].value;
		cells[position % SIZE].sequence = position + SIZE;
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	pthread_create(&threads[0], NULL, producer, (void *)1);
	pthread_create(&threads[1], NULL, producer, (void *)2);
	pthread_create(&threads[2], NULL, consumer, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	assert(sum == 3);
	return 0;
}

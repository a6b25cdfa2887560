// sc: safe, ra: safe, c11: safe
// A reader retries while a write is under way.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_uint sequence;
atomic_int low, high;

static void *writer(void *arg)
{
	sequence++;
	low = 1;
	high = 1;
	sequence++;
	return NULL;
}

static void *reader(void *arg)
{
	unsigned before;
	int a, b;

	do {
		before = sequence;
		a = low;
		b = high;
	} while (before & 1 || sequence != before);
	assert(a == b);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, writer, NULL);
	pthread_create(&second, NULL, reader, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

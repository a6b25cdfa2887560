// sc: assertion, ra: assertion, c11: data-race
// An increment of a plain variable is a load and then a store.
#include <assert.h>
#include <pthread.h>

int counter;

static void *increment(void *arg)
{
	counter++;
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, increment, NULL);
	pthread_create(&second, NULL, increment, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(counter == 2);
	return 0;
}

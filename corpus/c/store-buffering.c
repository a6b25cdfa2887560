// sc: safe, ra: assertion, c11: data-race
// Each thread may miss the other's store.
#include <assert.h>
#include <pthread.h>

volatile int x, y;
int saw_x, saw_y;

static void *left(void *arg)
{
	x = 1;
	saw_y = y;
	return NULL;
}

static void *right(void *arg)
{
	y = 1;
	saw_x = x;
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, left, NULL);
	pthread_create(&second, NULL, right, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(saw_x || saw_y);
	return 0;
}

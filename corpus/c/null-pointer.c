// sc: assertion, ra: assertion, c11: assertion
// A pointer may be used before it is published.
#include <pthread.h>

int value;
int *_Atomic published;

static void *publisher(void *arg)
{
	published = &value;
	return NULL;
}

static void *user(void *arg)
{
	*published = 1;
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, publisher, NULL);
	pthread_create(&second, NULL, user, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

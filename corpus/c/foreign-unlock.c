// sc: assertion, ra: assertion, c11: assertion
// A thread unlocks a mutex that another holds.
#include <pthread.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *release(void *arg)
{
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_mutex_lock(&mutex);
	pthread_create(&thread, NULL, release, NULL);
	pthread_join(thread, NULL);
	return 0;
}

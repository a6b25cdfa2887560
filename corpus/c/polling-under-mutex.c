// sc: safe, ra: safe, c11: safe
// A polling loop that holds the mutex at its head, and lets go in each turn.
#include <pthread.h>
#include <sched.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int ready;

static void *poller(void *arg)
{
	pthread_mutex_lock(&mutex);
	while (!ready) {
		pthread_mutex_unlock(&mutex);
		sched_yield();
		pthread_mutex_lock(&mutex);
	}
	pthread_mutex_unlock(&mutex);
	return NULL;
}

static void *setter(void *arg)
{
	pthread_mutex_lock(&mutex);
	ready = 1;
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, poller, NULL);
	pthread_create(&second, NULL, setter, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

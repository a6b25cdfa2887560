// sc: hang, ra: hang, c11: hang
// Without the mutex, the signal can fall between the test and the wait.
#include <pthread.h>
#include <stdatomic.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
atomic_int ready;

static void *waiter(void *arg)
{
	pthread_mutex_lock(&mutex);
	while (!ready)
		pthread_cond_wait(&changed, &mutex);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

static void *notifier(void *arg)
{
	ready = 1;
	pthread_cond_signal(&changed);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, waiter, NULL);
	pthread_create(&second, NULL, notifier, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

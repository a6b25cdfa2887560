// sc: safe, ra: safe, c11: safe
// A wait with a deadline ends although nobody signals.
#include <errno.h>
#include <pthread.h>
#include <time.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int ready;

static void *waiter(void *arg)
{
	struct timespec deadline;
	int status = 0;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += 1;
	pthread_mutex_lock(&mutex);
	while (!ready && status != ETIMEDOUT)
		status = pthread_cond_timedwait(&changed, &mutex, &deadline);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

static void *silent(void *arg)
{
	pthread_mutex_lock(&mutex);
	ready = 1;
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, waiter, NULL);
	pthread_create(&second, NULL, silent, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

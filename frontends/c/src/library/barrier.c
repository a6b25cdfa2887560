/* A barrier. In a library model, a wait on a condition variable never ends without a signal. */

typedef struct {
	pthread_mutex_t mutex;
	pthread_cond_t complete;
	unsigned count, arrived;
} pthread_barrier_t;

int pthread_barrier_init(pthread_barrier_t *barrier, const void *attributes, unsigned count)
{
	barrier->count = count;
	barrier->arrived = 0;
	return count == 0 ? EINVAL : 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
	return 0;
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
	int result = 0;

	pthread_mutex_lock(&barrier->mutex);
	if (++barrier->arrived == barrier->count) {
		barrier->arrived = 0;
		pthread_cond_broadcast(&barrier->complete);
		result = PTHREAD_BARRIER_SERIAL_THREAD;
	} else {
		pthread_cond_wait(&barrier->complete, &barrier->mutex);
	}
	pthread_mutex_unlock(&barrier->mutex);
	return result;
}

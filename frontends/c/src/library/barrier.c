/* A barrier. In a library model, a wait on a condition variable never ends without a signal. */

typedef struct {
	pthread_mutex_t mutex;
	pthread_cond_t complete;
	unsigned count, arrived;
} pthread_barrier_t;

int pthread_barrier_init(pthread_barrier_t *barrier, const void *attributes, unsigned count)
{
	if (__or_zero(barrier->count) != 0)
		__misuse("initializes a barrier that is already initialized");
	barrier->count = count;
	barrier->arrived = 0;
	return count == 0 ? EINVAL : 0;
}

static void __barrier_enter(pthread_barrier_t *barrier)
{
	__mutex_lock(&barrier->mutex);
	if (__or_zero(barrier->count) == 0)
		__misuse("uses a barrier that is not initialized, or has been destroyed");
}

int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
	__barrier_enter(barrier);
	if (barrier->arrived != 0)
		__misuse("destroys a barrier at which threads wait");
	barrier->count = 0;
	__mutex_unlock(&barrier->mutex);
	return 0;
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
	int result = 0;

	__barrier_enter(barrier);
	if (++barrier->arrived == barrier->count) {
		barrier->arrived = 0;
		pthread_cond_broadcast(&barrier->complete);
		result = PTHREAD_BARRIER_SERIAL_THREAD;
	} else {
		__wait_for_turn(&barrier->complete, &barrier->mutex);
	}
	__mutex_unlock(&barrier->mutex);
	return result;
}

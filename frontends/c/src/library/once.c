/* One-time initialization. Later callers wait until it is complete. */

typedef struct {
	pthread_mutex_t mutex;
	_Bool is_done;
} pthread_once_t;

int pthread_once(pthread_once_t *once, void (*initialize)(void))
{
	__mutex_lock(&once->mutex);
	if (!once->is_done) {
		initialize();
		once->is_done = 1;
	}
	__mutex_unlock(&once->mutex);
	return 0;
}

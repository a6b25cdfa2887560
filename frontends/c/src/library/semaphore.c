/* An unnamed POSIX semaphore. */

typedef struct {
	pthread_mutex_t mutex;
	pthread_cond_t posted;
	unsigned value;
} sem_t;

int sem_init(sem_t *semaphore, int shared, unsigned value)
{
	semaphore->value = value;
	return 0;
}

int sem_destroy(sem_t *semaphore)
{
	return 0;
}

int sem_wait(sem_t *semaphore)
{
	__mutex_lock(&semaphore->mutex);
	while (semaphore->value == 0)
		pthread_cond_wait(&semaphore->posted, &semaphore->mutex);
	semaphore->value--;
	__mutex_unlock(&semaphore->mutex);
	return 0;
}

int sem_trywait(sem_t *semaphore)
{
	__mutex_lock(&semaphore->mutex);
	_Bool is_positive = semaphore->value > 0;
	semaphore->value -= is_positive;
	__mutex_unlock(&semaphore->mutex);
	return is_positive ? 0 : -1;
}

int sem_post(sem_t *semaphore)
{
	__mutex_lock(&semaphore->mutex);
	semaphore->value++;
	pthread_cond_signal(&semaphore->posted);
	__mutex_unlock(&semaphore->mutex);
	return 0;
}

int sem_getvalue(sem_t *semaphore, int *value)
{
	__mutex_lock(&semaphore->mutex);
	*value = semaphore->value;
	__mutex_unlock(&semaphore->mutex);
	return 0;
}

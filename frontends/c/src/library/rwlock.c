/* A readers-writer lock that prefers readers, as glibc's does by default. */

typedef struct {
	pthread_mutex_t mutex;
	pthread_cond_t released;
	int holders; /* The number of readers, or -1 for a writer. */
} pthread_rwlock_t;

int pthread_rwlock_init(pthread_rwlock_t *lock, const void *attributes)
{
	lock->holders = 0;
	return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
	return 0;
}

static int __rwlock_take(pthread_rwlock_t *lock, _Bool writes, _Bool waits)
{
	__mutex_lock(&lock->mutex);
	while (writes ? lock->holders != 0 : lock->holders < 0) {
		if (!waits) {
			__mutex_unlock(&lock->mutex);
			return EBUSY;
		}
		__wait_for_turn(&lock->released, &lock->mutex);
	}
	lock->holders += writes ? -1 : 1;
	__mutex_unlock(&lock->mutex);
	return 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock) { return __rwlock_take(lock, 0, 1); }
int pthread_rwlock_wrlock(pthread_rwlock_t *lock) { return __rwlock_take(lock, 1, 1); }
int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) { return __rwlock_take(lock, 0, 0); }
int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) { return __rwlock_take(lock, 1, 0); }

int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	__mutex_lock(&lock->mutex);
	_Bool is_locked = lock->holders != 0;
	assert(is_locked);
	lock->holders += lock->holders < 0 ? 1 : -1;
	if (lock->holders == 0)
		pthread_cond_broadcast(&lock->released);
	__mutex_unlock(&lock->mutex);
	return 0;
}

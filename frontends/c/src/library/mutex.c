/* Mutexes that have a type, or are destroyed. The state of one is its type, and four more for each
   time that its holder has locked it again. */

enum { __MUTEX_TYPE = 3, __MUTEX_DESTROYED = 3, __MUTEX_AGAIN = 4 };

int pthread_mutexattr_init(pthread_mutexattr_t *attributes)
{
	return __set_state(attributes, PTHREAD_MUTEX_DEFAULT);
}

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type)
{
	return __set_state(attributes, type);
}

int __mutex_init_as(pthread_mutex_t *mutex, int type)
{
	return __set_state(mutex, type);
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
	return __set_state(mutex, attributes ? __state(attributes) : PTHREAD_MUTEX_DEFAULT);
}

static int __mutex_take(pthread_mutex_t *mutex, _Bool waits)
{
	if (__mutex_holds(mutex)) {
		if ((__state(mutex) & __MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE)
			return __set_state(mutex, __state(mutex) + __MUTEX_AGAIN);
		if (waits && __state(mutex) == PTHREAD_MUTEX_ERRORCHECK)
			return EDEADLK;
	}
	if (waits ? __mutex_lock(mutex) : __mutex_trylock(mutex))
		return EBUSY;
	if (__state(mutex) == __MUTEX_DESTROYED)
		__misuse("uses a mutex that has been destroyed");
	return 0;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) { return __mutex_take(mutex, 1); }
int pthread_mutex_trylock(pthread_mutex_t *mutex) { return __mutex_take(mutex, 0); }

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	int state = __state(mutex);

	if (state != PTHREAD_MUTEX_DEFAULT && state != __MUTEX_DESTROYED && !__mutex_holds(mutex))
		return EPERM;
	if (state >= __MUTEX_AGAIN)
		return __set_state(mutex, state - __MUTEX_AGAIN);
	return __mutex_unlock(mutex);
}

int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
	if (__mutex_seize(mutex))
		__misuse("destroys a mutex that is locked");
	if (__state(mutex) == __MUTEX_DESTROYED)
		__misuse("destroys a mutex that has been destroyed");
	__set_state(mutex, __MUTEX_DESTROYED);
	return __mutex_unlock(mutex);
}

/* A spin lock differs from a mutex only in how it waits. */

typedef pthread_mutex_t pthread_spinlock_t;

int pthread_spin_init(pthread_spinlock_t *lock, int shared) { return 0; }
int pthread_spin_destroy(pthread_spinlock_t *lock) { return 0; }
int pthread_spin_lock(pthread_spinlock_t *lock) { return pthread_mutex_lock(lock); }
int pthread_spin_trylock(pthread_spinlock_t *lock) { return pthread_mutex_trylock(lock); }
int pthread_spin_unlock(pthread_spinlock_t *lock) { return pthread_mutex_unlock(lock); }

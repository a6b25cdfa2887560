// sc: safe, ra: safe, c11: safe
// A readers-writer lock and a semaphore from the library.
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>

pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
sem_t written;
int a, b;

static void *writer(void *arg)
{
	pthread_rwlock_wrlock(&lock);
	a = b = 1;
	pthread_rwlock_unlock(&lock);
	sem_post(&written);
	return NULL;
}

static void *reader(void *arg)
{
	pthread_rwlock_rdlock(&lock);
	assert(a == b);
	pthread_rwlock_unlock(&lock);
	sem_wait(&written);
	assert(a == 1 && sem_trywait(&written) != 0);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	sem_init(&written, 0, 0);
	pthread_create(&first, NULL, writer, NULL);
	pthread_create(&second, NULL, reader, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

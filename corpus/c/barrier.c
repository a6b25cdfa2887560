// sc: safe, ra: safe, c11: safe
// A barrier, a spin lock and one-time initialization from the library.
#include <assert.h>
#include <pthread.h>

pthread_barrier_t barrier;
pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_spinlock_t lock;
int setups, arrived, leaders;

static void set_up(void) { setups++; }

static void *worker(void *arg)
{
	pthread_once(&once, set_up);
	pthread_spin_lock(&lock);
	arrived++;
	pthread_spin_unlock(&lock);
	if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
		leaders++;
	assert(setups == 1 && arrived == 2);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
	pthread_create(&first, NULL, worker, NULL);
	pthread_create(&second, NULL, worker, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(leaders == 1);
	return 0;
}

// sc: hang, ra: hang, c11: hang
// An early return keeps the spin lock.
#include <pthread.h>
#include <stdatomic.h>

atomic_flag busy = ATOMIC_FLAG_INIT;
int is_closed;

static void *worker(void *arg)
{
	while (atomic_flag_test_and_set_explicit(&busy, memory_order_acquire))
		;
	if (is_closed)
		return NULL;
	atomic_flag_clear_explicit(&busy, memory_order_release);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	is_closed = 1;
	pthread_create(&first, NULL, worker, NULL);
	pthread_create(&second, NULL, worker, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

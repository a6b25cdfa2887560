// sc: safe, ra: safe, c11: safe
// One guest finds a seat, and so do three. A fourth does not.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#define SEATS 3

atomic_int taken;

static void *guest(void *arg)
{
	int seat = atomic_load_explicit(&taken, memory_order_acquire);
	assert(seat < SEATS);
	atomic_store_explicit(&taken, seat + 1, memory_order_release);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, guest, NULL);
	pthread_join(thread, NULL);
	return 0;
}

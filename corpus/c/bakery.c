// sc: safe, ra: assertion, c11: assertion
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

atomic_int choosing[2];
atomic_int number[2];
atomic_int owner;

static void run(int me)
{
	int other = 1 - me;
	int mine, theirs;

	atomic_store_explicit(&choosing[me], 1, memory_order_release);
	mine = atomic_load_explicit(&number[other], memory_order_acquire) + 1;
	atomic_store_explicit(&number[me], mine, memory_order_release);
	atomic_store_explicit(&choosing[me], 0, memory_order_release);
	while (atomic_load_explicit(&choosing[other], memory_order_acquire))
		;
	do {
		theirs = atomic_load_explicit(&number[other], memory_order_acquire);
	} while (theirs != 0 && (theirs < mine || (theirs == mine && other < me)));
	atomic_store_explicit(&owner, me + 1, memory_order_release);
	assert(atomic_load_explicit(&owner, memory_order_acquire) == me + 1);
	atomic_store_explicit(&number[me], 0, memory_order_release);
}

static void *thread0(void *arg)
{
	run(0);
	return NULL;
}

static void *thread1(void *arg)
{
	run(1);
	return NULL;
}

int main(void)
{
	pthread_t t0, t1;

	pthread_create(&t0, NULL, thread0, NULL);
	pthread_create(&t1, NULL, thread1, NULL);
	pthread_join(t0, NULL);
	pthread_join(t1, NULL);
	return 0;
}

// sc: safe, ra: safe, c11: safe
// A queue lock whose nodes live on the stacks of the threads.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct node {
	_Atomic(struct node *) next;
	atomic_bool is_waiting;
};

_Atomic(struct node *) tail;
int counter;

static void acquire(struct node *own)
{
	atomic_init(&own->next, NULL);
	atomic_init(&own->is_waiting, true);
	struct node *before = atomic_exchange_explicit(&tail, own, memory_order_acq_rel);
	if (!before)
		return;
	atomic_store_explicit(&before->next, own, memory_order_release);
	while (atomic_load_explicit(&own->is_waiting, memory_order_acquire))
		__asm__ volatile("pause" ::: "memory");
}

static void release(struct node *own)
{
	struct node *next, *expected = own;

	if (atomic_compare_exchange_strong_explicit(&tail, &expected, NULL, memory_order_acq_rel, memory_order_acquire))
		return;
	while (!(next = atomic_load_explicit(&own->next, memory_order_acquire)))
		;
	atomic_store_explicit(&next->is_waiting, false, memory_order_release);
}

static void *worker(void *arg)
{
	struct node own;

	acquire(&own);
	counter++;
	release(&own);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, worker, NULL);
	pthread_create(&second, NULL, worker, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(counter == 2);
	return 0;
}

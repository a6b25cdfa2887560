// sc: safe, ra: safe, c11: safe
// Each thread enqueues and then dequeues, so it finds the queue nonempty, and no value is lost.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct node {
	long value;
	_Atomic(struct node *) next;
};

_Atomic(struct node *) head, tail;

static void enqueue(long value)
{
	struct node *node = malloc(sizeof *node);

	node->value = value;
	atomic_init(&node->next, NULL);
	for (;;) {
		struct node *last = tail, *next = NULL;

		if (atomic_compare_exchange_weak(&last->next, &next, node)) {
			atomic_compare_exchange_strong(&tail, &last, node);
			return;
		}
		if (next)
			atomic_compare_exchange_strong(&tail, &last, next);
	}
}

static long dequeue(void)
{
	for (;;) {
		struct node *first = head, *last = tail, *next = first->next;

		assert(next);
		if (first == last)
			atomic_compare_exchange_strong(&tail, &last, next);
		else if (atomic_compare_exchange_weak(&head, &first, next))
			return next->value;
	}
}

static void *run(void *arg)
{
	enqueue((long)arg);
	return (void *)dequeue();
}

int main(void)
{
	pthread_t first, second;
	void *a, *b;

	head = tail = calloc(1, sizeof(struct node));
	pthread_create(&first, NULL, run, (void *)1);
	pthread_create(&second, NULL, run, (void *)2);
	pthread_join(first, &a);
	pthread_join(second, &b);
	assert((long)a + (long)b == 3);
	return 0;
}

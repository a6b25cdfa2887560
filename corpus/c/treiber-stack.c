// sc: safe, ra: safe, c11: safe
// A lock-free stack that never frees its nodes.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct node { int value; struct node *next; };

struct node *_Atomic top;
atomic_int sum;

static void push(int value)
{
	struct node *node = malloc(sizeof(*node));

	node->value = value;
	node->next = atomic_load(&top);
	while (!atomic_compare_exchange_weak(&top, &node->next, node))
		;
}

static int pop(void)
{
	struct node *node = atomic_load(&top);

	do
		assert(node != NULL);
	while (!atomic_compare_exchange_weak(&top, &node, node->next));
	return node->value;
}

static void *one(void *arg)
{
	push(1);
	sum += pop();
	return NULL;
}

static void *two(void *arg)
{
	push(2);
	sum += pop();
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, one, NULL);
	pthread_create(&second, NULL, two, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(sum == 3 && top == NULL);
	return 0;
}

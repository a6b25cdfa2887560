// sc: safe, ra: safe, c11: safe
// A sorted list, an array and a flexible array member on the heap.
#include <assert.h>
#include <stdlib.h>

typedef struct node node;
struct node { int key; node *next; };
struct vector { int count; long items[]; };

static void insert(node **link, int key)
{
	node *fresh = malloc(sizeof *fresh);

	while (*link && (*link)->key < key)
		link = &(*link)->next;
	*fresh = (node){ .key = key, .next = *link };
	*link = fresh;
}

int main(void)
{
	node *list = NULL;
	int count = 0;

	insert(&list, 2);
	insert(&list, 3);
	insert(&list, 1);
	while (list) {
		node *node = list;
		assert(node->key == ++count);
		list = node->next;
		free(node);
	}

	int *squares = (int *)calloc(count + 1, sizeof(int));
	for (int i = 1; i <= count; i++)
		squares[i] = i * i;
	assert(squares[0] == 0 && squares[3] == 9);
	free(squares);

	struct vector *vector = malloc(sizeof(struct vector) + 4 * sizeof(long));
	vector->items[3] = 5;
	assert(vector->items[3] == 5);
	free(vector);
	free(NULL);
	return 0;
}

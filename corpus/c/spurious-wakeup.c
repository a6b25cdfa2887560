// sc: assertion, ra: assertion, c11: assertion
// The consumer does not test its condition again after a wait.
#include <assert.h>
#include <pthread.h>

#define ITEMS 3

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t has_room = PTHREAD_COND_INITIALIZER, has_item = PTHREAD_COND_INITIALIZER;
int slots[2], head, count;

static void *producer(void *arg)
{
	for (int item = 1; item <= ITEMS; item++) {
		pthread_mutex_lock(&mutex);
		while (count == 2)
			pthread_cond_wait(&has_room, &mutex);
		slots[(head + count++) % 2] = item;
		pthread_cond_signal(&has_item);
		pthread_mutex_unlock(&mutex);
	}
	return NULL;
}

static void *consumer(void *arg)
{
	for (int item = 1; item <= ITEMS; item++) {
		pthread_mutex_lock(&mutex);
		if (count == 0)
			pthread_cond_wait(&has_item, &mutex);
		assert(slots[head] == item);
		head = (head + 1) % 2;
		count--;
		pthread_cond_signal(&has_room);
		pthread_mutex_unlock(&mutex);
	}
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, producer, NULL);
	pthread_create(&second, NULL, consumer, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}

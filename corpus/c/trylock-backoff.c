// sc: safe, ra: safe, c11: safe
// Two locks in opposite orders, where the second is only tried.
#include <assert.h>
#include <pthread.h>

pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
int meals;

static void eat(pthread_mutex_t *first, pthread_mutex_t *second)
{
	for (;;) {
		pthread_mutex_lock(first);
		if (pthread_mutex_trylock(second) == 0)
			break;
		pthread_mutex_unlock(first);
	}
	meals++;
	pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
}

static void *left_handed(void *arg)
{
	eat(&left, &right);
	return NULL;
}

static void *right_handed(void *arg)
{
	eat(&right, &left);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, left_handed, NULL);
	pthread_create(&second, NULL, right_handed, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(meals == 2);
	return 0;
}

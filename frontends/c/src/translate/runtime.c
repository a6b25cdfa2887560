#include <assert.h>
#include <errno.h>
#include <pthread.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern void __VERIFIER_assume(int);

/*
 * Each thread has a view: for each location, the latest write that it knows of. It reads that
 * write, unless it switches to one of at most K published messages, each of which is a view.
 *
 * A write gets a stamp only when a second view comes to hold it. The ranks of a location's stamps
 * are their modification order. Stamp 0 is the initial value.
 */
#define __RA_STAMPS (__RA_SWITCHES + 2 * __RA_THREADS)
#define __RA_FENCE 0

enum __ra_type {
	__RA_BOOL, __RA_I8, __RA_U8, __RA_I16, __RA_U16, __RA_I32, __RA_U32, __RA_WORD, __RA_POINTER
};

/* How a write lies to the stamp of its entry. */
enum __ra_place {
	__RA_AT,    /* It has the stamp. */
	__RA_TIED,  /* It ends a chain of read-modify-writes that starts by reading the stamp. */
	__RA_LATER  /* It is anywhere after the stamp. */
};

struct __ra_entry {
	long value;
	int stamp;
	enum __ra_place place;
};

struct __ra_stamp {
	int rank;
	_Bool is_claimed; /* A read-modify-write has read it, so no other can. */
	_Bool is_tied;    /* Nothing fits between it and the stamp before it. */
};

const volatile void *__ra_addresses[__RA_LOCATIONS];
struct __ra_stamp __ra_stamps[__RA_LOCATIONS][__RA_STAMPS];
int __ra_last_stamp[__RA_LOCATIONS];
_Bool __ra_is_locked[__RA_LOCATIONS];

struct __ra_entry __ra_views[__RA_THREADS][__RA_LOCATIONS];
struct __ra_entry __ra_messages[__RA_SWITCHES + 1][__RA_LOCATIONS];
int __ra_message_location[__RA_SWITCHES + 1];
int __ra_published, __ra_switches;

struct {
	pthread_t handle;
	void *(*function)(void *);
	void *argument;
} __ra_threads[__RA_THREADS];
int __ra_created;
_Thread_local int __ra_self;

void __ra_start(void);

void __ra_share(int x, const volatile void *address, long value)
{
	__ra_addresses[x] = address;
	__ra_views[0][x].value = value;
}

/* -1 for memory that belongs to one thread. */
int __ra_location(const volatile void *address)
{
	for (int x = __RA_FENCE + 1; x < __RA_LOCATIONS; x++)
		if (__ra_addresses[x] == address)
			return x;
	return -1;
}

int __ra_rank(int x, const struct __ra_entry *entry)
{
	return __ra_stamps[x][entry->stamp].rank;
}

/* The first rank from this one on that a write can take, moving the others up. */
int __ra_gap(int x, int rank)
{
	for (int stamp = 1; stamp <= __ra_last_stamp[x]; stamp++)
		if (__ra_stamps[x][stamp].rank == rank && __ra_stamps[x][stamp].is_tied) {
			rank++;
			stamp = 0;
		}
	return rank;
}

void __ra_give_stamp(int x, struct __ra_entry *entry)
{
	if (entry->place == __RA_AT)
		return;
	int last = __ra_last_stamp[x], rank = __ra_rank(x, entry) + 1;
	if (entry->place == __RA_LATER) {
		rank = __ra_gap(x, rank);
		while (rank <= last && __VERIFIER_nondet_bool())
			rank = __ra_gap(x, rank + 1);
	}
	for (int stamp = 1; stamp <= last; stamp++)
		if (__ra_stamps[x][stamp].rank >= rank)
			__ra_stamps[x][stamp].rank++;
	assert(last + 1 < __RA_STAMPS);
	entry->stamp = __ra_last_stamp[x] = last + 1;
	__ra_stamps[x][last + 1].rank = rank;
	__ra_stamps[x][last + 1].is_tied = entry->place == __RA_TIED;
	entry->place = __RA_AT;
}

/* Whether the write of the other entry, which has a stamp, can be the later one. */
_Bool __ra_can_precede(int x, const struct __ra_entry *own, const struct __ra_entry *other)
{
	int next = __ra_rank(x, own) + 1;
	return (own->place == __RA_LATER ? __ra_gap(x, next) : next) <= __ra_rank(x, other);
}

/* Keeps the later write. The other entry has a stamp. */
void __ra_merge(int x, struct __ra_entry *own, const struct __ra_entry *other)
{
	if (__ra_rank(x, other) <= __ra_rank(x, own))
		return;
	if (own->place != __RA_LATER || (__ra_can_precede(x, own, other) && __VERIFIER_nondet_bool()))
		*own = *other;
	else
		own->stamp = other->stamp;
}

void __ra_copy_view(struct __ra_entry *copy, struct __ra_entry *view)
{
	for (int x = 0; x < __RA_LOCATIONS; x++) {
		__ra_give_stamp(x, &view[x]);
		copy[x] = view[x];
	}
}

long __ra_read(int x)
{
	struct __ra_entry *view = __ra_views[__ra_self];

	for (int m = 0; m < __ra_published && __ra_switches < __RA_SWITCHES; m++) {
		const struct __ra_entry *message = __ra_messages[m];

		if (__ra_message_location[m] == x && __ra_can_precede(x, &view[x], &message[x]) &&
		    __VERIFIER_nondet_bool()) {
			__ra_switches++;
			view[x] = message[x];
			for (int y = 0; y < __RA_LOCATIONS; y++)
				__ra_merge(y, &view[y], &message[y]);
			break;
		}
	}
	return view[x].value;
}

/* An update is the second half of a read-modify-write. */
void __ra_write(int x, long value, _Bool is_update)
{
	struct __ra_entry *own = &__ra_views[__ra_self][x];

	if (!is_update) {
		own->place = __RA_LATER;
	} else if (own->place == __RA_AT) {
		__VERIFIER_assume(!__ra_stamps[x][own->stamp].is_claimed);
		__ra_stamps[x][own->stamp].is_claimed = 1;
		own->place = __RA_TIED;
	}
	own->value = value;
}

/* A message is of use only to a thread that exists already, and has a switch left to read it. */
void __ra_maybe_publish(int x)
{
	if (__ra_created > 0 && __ra_published < __RA_SWITCHES && __ra_switches < __RA_SWITCHES &&
	    __VERIFIER_nondet_bool()) {
		__ra_copy_view(__ra_messages[__ra_published], __ra_views[__ra_self]);
		__ra_message_location[__ra_published++] = x;
	}
}

int __VERIFIER_atomic_ra_location(const volatile void *address)
{
	return __ra_location(address);
}

void __VERIFIER_atomic_ra_fence(void)
{
	__ra_read(__RA_FENCE);
	__ra_write(__RA_FENCE, 0, 1);
	__ra_maybe_publish(__RA_FENCE);
}

/* The value of a mutex is 0, or the number of its holder and 1. */
_Bool __VERIFIER_atomic_ra_lock(int x, _Bool waits)
{
	if (__ra_is_locked[x] && !waits)
		return 0;
	__VERIFIER_assume(!__ra_is_locked[x]);
	__VERIFIER_assume(__ra_read(x) == 0);
	__ra_write(x, __ra_self + 1, 1);
	__ra_is_locked[x] = 1;
	return 1;
}

void __VERIFIER_atomic_ra_unlock(int x)
{
	_Bool holds_mutex = __ra_views[__ra_self][x].value == __ra_self + 1;
	assert(holds_mutex);
	__ra_write(x, 0, 1);
	__ra_is_locked[x] = 0;
	__ra_maybe_publish(x);
}

int __VERIFIER_atomic_ra_fork(void)
{
	int thread = ++__ra_created;
	assert(thread < __RA_THREADS);
	__ra_copy_view(__ra_views[thread], __ra_views[__ra_self]);
	return thread;
}

void __VERIFIER_atomic_ra_inherit(int thread)
{
	for (int x = 0; x < __RA_LOCATIONS; x++) {
		struct __ra_entry *own = &__ra_views[__ra_self][x], *other = &__ra_views[thread][x];

		/* The thread has ended, so its write can move here without a stamp. */
		if (own->place == __RA_AT && __ra_rank(x, own) <= __ra_rank(x, other)) {
			*own = *other;
		} else {
			__ra_give_stamp(x, other);
			__ra_merge(x, own, other);
		}
		*other = (struct __ra_entry){ 0 };
	}
}

long __VERIFIER_atomic_ra_load(const volatile void *address, enum __ra_type type)
{
	int x = __ra_location(address);

	if (x >= 0)
		return __ra_read(x);
	switch (type) {
	case __RA_BOOL: return *(_Bool *)address;
	case __RA_I8: return *(signed char *)address;
	case __RA_U8: return *(unsigned char *)address;
	case __RA_I16: return *(short *)address;
	case __RA_U16: return *(unsigned short *)address;
	case __RA_I32: return *(int *)address;
	case __RA_U32: return *(unsigned *)address;
	case __RA_WORD: return *(long *)address;
	default: return (long)*(void **)address;
	}
}

long __VERIFIER_atomic_ra_put(const volatile void *address, enum __ra_type type, long value, _Bool is_update)
{
	int x = __ra_location(address);

#define __RA_PUT(T) value = (long)(T)value; if (x < 0) *(T *)address = (T)value; break
	switch (type) {
	case __RA_BOOL: __RA_PUT(_Bool);
	case __RA_I8: __RA_PUT(signed char);
	case __RA_U8: __RA_PUT(unsigned char);
	case __RA_I16: __RA_PUT(short);
	case __RA_U16: __RA_PUT(unsigned short);
	case __RA_I32: __RA_PUT(int);
	case __RA_U32: __RA_PUT(unsigned);
	case __RA_WORD: __RA_PUT(long);
	default: __RA_PUT(void *);
	}
	if (x >= 0) {
		__ra_write(x, value, is_update);
		__ra_maybe_publish(x);
	}
	return value;
}

long __ra_load(const volatile void *address, enum __ra_type type)
{
	return __VERIFIER_atomic_ra_load(address, type);
}

long __ra_store(const volatile void *address, enum __ra_type type, long value)
{
	return __VERIFIER_atomic_ra_put(address, type, value, 0);
}

/* Follows a load of the same address, and forms one read-modify-write with it. */
long __ra_update(const volatile void *address, enum __ra_type type, long value)
{
	return __VERIFIER_atomic_ra_put(address, type, value, 1);
}

int __ra_lock(pthread_mutex_t *mutex)
{
	int x = __VERIFIER_atomic_ra_location(mutex);
	return x < 0 ? pthread_mutex_lock(mutex) : !__VERIFIER_atomic_ra_lock(x, 1);
}

int __ra_trylock(pthread_mutex_t *mutex)
{
	int x = __VERIFIER_atomic_ra_location(mutex);
	return x < 0 ? pthread_mutex_trylock(mutex) : __VERIFIER_atomic_ra_lock(x, 0) ? 0 : EBUSY;
}

int __ra_unlock(pthread_mutex_t *mutex)
{
	int x = __VERIFIER_atomic_ra_location(mutex);

	if (x < 0)
		return pthread_mutex_unlock(mutex);
	__VERIFIER_atomic_ra_unlock(x);
	return 0;
}

void *__ra_run(void *thread)
{
	__ra_self = (long)thread;
	return __ra_threads[__ra_self].function(__ra_threads[__ra_self].argument);
}

/* The program's own pthread_t values are the numbers of the threads. */
long __ra_create(void *(*function)(void *), void *argument)
{
	long thread = __VERIFIER_atomic_ra_fork();

	__ra_threads[thread].function = function;
	__ra_threads[thread].argument = argument;
	pthread_create(&__ra_threads[thread].handle, 0, __ra_run, (void *)thread);
	return thread;
}

int __ra_join(pthread_t thread, void **result)
{
	void *returned;

	pthread_join(__ra_threads[thread].handle, &returned);
	__VERIFIER_atomic_ra_inherit(thread);
	if (result)
		__ra_store(result, __RA_POINTER, (long)returned);
	return 0;
}

int __ra_detach(pthread_t thread)
{
	return 0;
}

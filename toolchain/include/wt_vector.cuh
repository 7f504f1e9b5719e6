/* The common parts of std::vector, for a launcher. */
#pragma once

namespace std {

template <class T> class vector {
    T *__items = nullptr;
    size_t __size = 0, __room = 0;

  public:
    typedef T value_type;
    typedef size_t size_type;
    typedef T *iterator;
    typedef const T *const_iterator;

    vector() {}
    explicit vector(size_t count, const T &value = T()) { resize(count, value); }
    vector(initializer_list<T> list)
    {
        for (const T &item : list)
            push_back(item);
    }
    vector(const vector &other) { *this = other; }
    ~vector()
    {
        clear();
        free(__items);
    }

    vector &operator=(const vector &other)
    {
        if (this == &other)
            return *this;
        clear();
        for (const T &item : other)
            push_back(item);
        return *this;
    }

    void reserve(size_t room)
    {
        __wt_call(WT_HOST_GET_PROPERTY); /* a kernel may not call this, and so has no vectors */
        if (room <= __room)
            return;
        T *items = (T *)malloc(room * sizeof(T));
        for (size_t i = 0; i < __size; i++) {
            new (&items[i]) T(__items[i]);
            __items[i].~T();
        }
        free(__items);
        __items = items;
        __room = room;
    }

    void resize(size_t count, T value = T())
    {
        reserve(count);
        while (__size > count)
            pop_back();
        while (__size < count)
            new (&__items[__size++]) T(value);
    }

    void push_back(T value)
    {
        if (__size == __room)
            reserve(2 * __room + 1);
        new (&__items[__size++]) T(value);
    }

    void pop_back() { __items[--__size].~T(); }
    void clear()
    {
        while (__size)
            pop_back();
    }

    size_t size() const { return __size; }
    bool empty() const { return __size == 0; }
    T &operator[](size_t i) { return __items[i]; }
    const T &operator[](size_t i) const { return __items[i]; }
    T &at(size_t i) { return __items[i]; }
    const T &at(size_t i) const { return __items[i]; }
    T &front() { return __items[0]; }
    T &back() { return __items[__size - 1]; }
    T *data() { return __items; }
    const T *data() const { return __items; }
    T *begin() { return __items; }
    const T *begin() const { return __items; }
    T *end() { return __items + __size; }
    const T *end() const { return __items + __size; }
};

template <class Iterator, class T> constexpr T accumulate(Iterator at, Iterator end, T sum)
{
    for (; at != end; ++at)
        sum = sum + *at;
    return sum;
}

}

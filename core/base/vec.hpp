// Small vectors and tensors.
#pragma once

#include "core/base/portable.hpp"

#include <cmath>
#include <type_traits>

namespace halite {

template<class T>
struct Vector3 {
    T x, y, z;

    HALITE_INLINE T& operator[](int d) { return d == 0 ? x : d == 1 ? y : z; }
    HALITE_INLINE const T& operator[](int d) const { return d == 0 ? x : d == 1 ? y : z; }
    HALITE_INLINE Vector3& operator+=(const Vector3& b) { return *this = *this + b; }
    HALITE_INLINE Vector3& operator-=(const Vector3& b) { return *this = *this - b; }
    bool operator==(const Vector3&) const = default;

    template<class U>
    HALITE_INLINE Vector3<U> as() const
    {
        return {U(x), U(y), U(z)};
    }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;
using Int3 = Vector3<int>;

template<class T>
HALITE_INLINE Vector3<T> operator+(const Vector3<T>& a, const Vector3<T>& b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template<class T>
HALITE_INLINE Vector3<T> operator-(const Vector3<T>& a, const Vector3<T>& b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template<class T>
HALITE_INLINE Vector3<T> operator-(const Vector3<T>& a)
{
    return {-a.x, -a.y, -a.z};
}

template<class T>
HALITE_INLINE Vector3<T> operator*(const std::type_identity_t<T>& s, const Vector3<T>& a)
{
    return {s * a.x, s * a.y, s * a.z};
}

/// The product component by component.
template<class T>
HALITE_INLINE Vector3<T> scaled(const Vector3<T>& a, const Vector3<T>& b)
{
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template<class T>
HALITE_INLINE T dot(const Vector3<T>& a, const Vector3<T>& b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template<class T>
HALITE_INLINE Vector3<T> cross(const Vector3<T>& a, const Vector3<T>& b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template<class T>
HALITE_INLINE T norm2(const Vector3<T>& a)
{
    return dot(a, a);
}

template<class T>
HALITE_INLINE T norm(const Vector3<T>& a)
{
    return std::sqrt(norm2(a));
}

/// A vector and one more number, moved by a single 16-byte access.
struct alignas(16) Float4 {
    float x, y, z, w;

    HALITE_INLINE Vec3 xyz() const { return {x, y, z}; }
};

HALITE_INLINE Float4 makeFloat4(const Vec3& v, float w)
{
    return {v.x, v.y, v.z, w};
}

/// A symmetric 3x3 tensor: a virial, a kinetic energy or a pressure.
template<class T>
struct Symmetric3 {
    T xx, yy, zz, xy, xz, yz;

    HALITE_INLINE Vector3<T> diagonal() const { return {xx, yy, zz}; }
    HALITE_INLINE T trace() const { return xx + yy + zz; }
    HALITE_INLINE Symmetric3& operator+=(const Symmetric3& b) { return *this = *this + b; }
    bool operator==(const Symmetric3&) const = default;

    template<class U>
    HALITE_INLINE Symmetric3<U> as() const
    {
        return {U(xx), U(yy), U(zz), U(xy), U(xz), U(yz)};
    }
};

using Tensor = Symmetric3<double>;

template<class T>
HALITE_INLINE Symmetric3<T> operator+(const Symmetric3<T>& a, const Symmetric3<T>& b)
{
    return {a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

template<class T>
HALITE_INLINE Symmetric3<T> operator-(const Symmetric3<T>& a, const Symmetric3<T>& b)
{
    return a + T(-1) * b;
}

template<class T>
HALITE_INLINE Symmetric3<T> operator*(const std::type_identity_t<T>& s, const Symmetric3<T>& a)
{
    return {s * a.xx, s * a.yy, s * a.zz, s * a.xy, s * a.xz, s * a.yz};
}

/// The upper triangle of the outer product. It serves for sums that are known to be symmetric.
template<class T>
HALITE_INLINE Symmetric3<T> outer(const Vector3<T>& a, const Vector3<T>& b)
{
    return {a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y, a.x * b.z, a.y * b.z};
}

template<class T>
HALITE_INLINE Symmetric3<T> isotropic(T value)
{
    return {value, value, value, T(0), T(0), T(0)};
}

} // namespace halite

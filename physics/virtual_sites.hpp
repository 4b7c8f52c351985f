// The construction of a virtual site, and the spreading of its force. SiteKind defines each kind.
#pragma once

#include "core/model/topology.hpp"

#include <array>

namespace halite {

/// A site that is not linear. `arms` lead from its first atom to the others, and are zero for those it does not have.
template<class Real>
class SiteFrame {
public:
    using V = Vector3<Real>;
    using Arms = std::array<V, 3>;

    HALITE_INLINE SiteFrame(SiteKind kind, int armCount, const V& parameters, const Arms& arms)
        : kind_(kind), p_(parameters), u_(arms[0]), v_(arms[1]), w_(arms[2])
    {
        if (kind != SiteKind::fixedDistance) return;
        p_ = armCount == 1 ? V{0, 0, p_.x} : armCount == 2 ? V{p_.x, 0, p_.y} : p_; // the distance goes last
    }

    /// The site's offset from its first atom.
    HALITE_INLINE V position() const
    {
        if (kind_ == SiteKind::outOfPlane) return p_.x * u_ + p_.y * v_ + p_.z * cross(u_, v_);
        if (kind_ == SiteKind::fixedAngle) return along(u_, p_.x) + along(upright(), p_.y);
        return along(kind_ == SiteKind::fixedDistance ? blend() : cross(firstEdge(), secondEdge()), p_.z);
    }

    /// The share of `force` for the atom at the end of each arm. The first atom gets the rest.
    HALITE_INLINE Arms shares(const V& force) const
    {
        if (kind_ == SiteKind::outOfPlane)
            return {p_.x * force + p_.z * cross(v_, force), p_.y * force + p_.z * cross(force, u_), V{}};
        if (kind_ == SiteKind::fixedDistance) {
            const V onBlend = turning(blend(), p_.z, force);
            return {(1 - p_.x - p_.y) * onBlend, p_.x * onBlend, p_.y * onBlend};
        }
        if (kind_ == SiteKind::fixedAngle) {
            const V onUpright = turning(upright(), p_.y, force), onV = across(u_, onUpright);
            const Real lean = dot(u_, v_) / norm2(u_), twist = dot(u_, onUpright) / norm2(u_);
            return {turning(u_, p_.x, force) - lean * onV - twist * upright(), onV, V{}};
        }
        const V onNormal = turning(cross(firstEdge(), secondEdge()), p_.z, force);
        const V onFirst = cross(secondEdge(), onNormal), onSecond = cross(onNormal, firstEdge());
        return {-onFirst - onSecond, p_.x * onFirst, p_.y * onSecond};
    }

private:
    static HALITE_INLINE V along(const V& axis, Real distance) { return (distance * inverseSqrt(norm2(axis))) * axis; }
    static HALITE_INLINE V across(const V& axis, const V& any) { return any - (dot(axis, any) / norm2(axis)) * axis; }
    /// What a force on along(axis, distance) comes to on the axis.
    static HALITE_INLINE V turning(const V& axis, Real distance, const V& force)
    {
        return (distance * inverseSqrt(norm2(axis))) * across(axis, force);
    }

    HALITE_INLINE V blend() const { return u_ + p_.x * (v_ - u_) + p_.y * (w_ - u_); }
    HALITE_INLINE V upright() const { return across(u_, v_); }
    HALITE_INLINE V firstEdge() const { return p_.x * v_ - u_; }
    HALITE_INLINE V secondEdge() const { return p_.y * w_ - u_; }

    SiteKind kind_;
    V p_, u_, v_, w_;
};

/// A site of any kind. armTo(k) leads from its first atom to atom k + 1, and parameter(k) is its k-th.
template<class Real, class ArmTo, class Parameter>
struct SiteGeometry {
    using V = Vector3<Real>;

    SiteKind kind;
    int armCount;
    ArmTo armTo;
    Parameter parameter;

    /// The site's offset from its first atom.
    HALITE_INLINE V position() const
    {
        if (kind != SiteKind::linear) return frame().position();
        V sum{};
        for (int k = 0; k < armCount; k++) sum += Real(parameter(k)) * armTo(k);
        return sum;
    }

    /// Calls give(k, share) for the end of each arm.
    template<class Give>
    HALITE_INLINE void spread(const V& force, const Give& give) const
    {
        if (kind == SiteKind::linear) {
            for (int k = 0; k < armCount; k++) give(k, Real(parameter(k)) * force);
            return;
        }
        const auto shares = frame().shares(force);
        HALITE_UNROLL
        for (int k = 0; k < 3; k++)
            if (k < armCount) give(k, shares[k]);
    }

    HALITE_INLINE SiteFrame<Real> frame() const
    {
        const int parameterCount = kind == SiteKind::outOfPlane ? 3 : armCount;
        V parameters{};
        typename SiteFrame<Real>::Arms arms{};
        HALITE_UNROLL
        for (int k = 0; k < 3; k++) {
            if (k < armCount) arms[k] = armTo(k);
            if (k < parameterCount) parameters[k] = parameter(k);
        }
        return {kind, armCount, parameters, arms};
    }
};

template<class ArmTo, class Parameter>
HALITE_INLINE auto siteGeometry(SiteKind kind, int armCount, const ArmTo& armTo, const Parameter& parameter)
{
    return SiteGeometry<decltype(armTo(0).x), ArmTo, Parameter>{kind, armCount, armTo, parameter};
}

} // namespace halite

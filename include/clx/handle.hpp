/// \file
/// The base class of all owning objects.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/access.hpp>
#include <clx/detail/driver/owned.hpp>
#include <clx/info.hpp>
#include <clx/result.hpp>

#include <utility>

CLX_DETAIL_BEGIN

/// The base of every object that owns a reference to an OpenCL object. It is move-only and empty by default. Using an
/// empty one is an error, not a crash.
template <class Derived, detail::reference_counted Raw, class Metadata>
class handle {
public:
    /// Handles are move-only: share() creates a second owner.
    handle(const handle&) = delete; // clx: handles are move-only; use std::move, or share() for a second owner
    /// Handles are move-only: share() creates a second owner.
    handle& operator=(const handle&) = delete; // clx: handles are move-only; use std::move, or share()
    /// Moves from `other`, and leaves it empty.
    CLX_DETAIL_NOINLINE handle(handle&& other) noexcept
        : raw_(other.raw_.detach()), metadata_(static_cast<Metadata&&>(other.metadata_)) {
        other.metadata_ = Metadata();
    }
    /// Releases this object, moves from `other`, and leaves it empty.
    handle& operator=(handle&& other) noexcept {
        // The metadata is released first, as in the destructor, because it may still use the OpenCL object.
        metadata_ = std::exchange(other.metadata_, Metadata());
        raw_ = std::move(other.raw_);
        return *this;
    }

    /// Takes ownership of the caller's reference to `raw`. On an error the reference stays the caller's.
    CLX_DETAIL_COLD static result<Derived> adopt(Raw raw, source_location location = source_location::current()) {
        if (raw == nullptr)
            return detail::make_null_handle_error(detail::raw_traits<Raw>::invalid_code, location,
                                                  Metadata::display_name);
        Derived object;
        CLX_DETAIL_TRY(Metadata::read_from_handle(raw, object.metadata_, location));
        object.raw_.reset(raw);
        return object;
    }

    /// Adds a reference to `raw`, so the caller keeps its own.
    static result<Derived> retain(Raw raw, source_location location = source_location::current()) {
        detail::owned<Raw> reference;
        CLX_DETAIL_TRY(reference.retain(raw, location));
        result<Derived> object = Derived::adopt(raw, location);
        if (object) reference.detach();
        return object;
    }

    /// Returns a second owner of the same OpenCL object.
    [[nodiscard]] result<Derived> share(source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        Derived object;
        CLX_DETAIL_TRY(object.raw_.retain(raw_.get(), location));
        object.metadata_ = metadata_;
        return object;
    }

    /// The raw handle, still owned by this object.
    [[nodiscard]] CLX_DETAIL_HOT Raw get() const noexcept { return raw_.get(); }

    /// Transfers the reference to the caller, and leaves this object empty.
    [[nodiscard]] Raw detach() noexcept {
        Derived object = std::move(static_cast<Derived&>(*this));
        return object.raw_.detach();
    }

    /// True unless empty.
    CLX_DETAIL_HOT explicit operator bool() const noexcept { return raw_.get() != nullptr; }

protected:
    /// \cond
    CLX_DETAIL_HOT handle() noexcept = default;
    CLX_DETAIL_NOINLINE ~handle() = default;

    static detail::status make_empty_error(source_location location) noexcept {
        return detail::make_empty_handle_error(detail::raw_traits<Raw>::invalid_code, location, Metadata::display_name);
    }

    friend struct detail::handle_access;
    detail::owned<Raw> raw_;
    Metadata metadata_{};
    /// \endcond
};

CLX_DETAIL_END

"""What two aligned pictures are to each other. docs/verification.md gives the reasons for the thresholds."""

from regionseek.vision.geometry.overlay import Overlay
from regionseek.vision.geometry.placement import Placement

EDGE_TO_EDGE = 0.025
WIDEST_LETTERING = 0.75
EXACT = 0.99


def same_subject(overlay: Overlay, placement: Placement, least_agreement: float) -> bool:
    """They share what they show, and not just a watermark, a frame, a template or a backdrop."""
    if overlay.central_agreement < least_agreement or overlay.agreement < 0.75 * least_agreement:
        return False
    if placement.reframing < 2 * EDGE_TO_EDGE and overlay.central_agreement < 0.6:
        return False  # A watermark is stamped in the same place on each photo; views never line up so.
    # A backdrop is the same to the pixel, except for its subject. A caption leaves a gap too, but then one of
    # the two pictures holds the whole of the other.
    widest_gap = WIDEST_LETTERING if max(placement.shares) > 0.97 else 0.25
    return overlay.gap <= widest_gap or overlay.fidelity < EXACT


def same_picture(overlay: Overlay, placement: Placement) -> bool:
    """One is an edit of the other."""
    return (
        placement.shear <= 0.04
        and max(placement.shares) >= 0.7
        and min(overlay.agreement, overlay.central_agreement) >= 0.5
        and _one_exposure(overlay, placement)
        and _at_most_lettered(overlay)
        and overlay.clash < 0.25
    )


def same_at_a_glance(overlay: Overlay) -> bool:
    """Without keypoints to vouch for them, pictures must agree in much detail, or else in colour."""
    return overlay.agreement > 0.9 and (overlay.difference < 5 or float(overlay.detailed.mean()) > 0.25)


def _one_exposure(overlay: Overlay, placement: Placement) -> bool:
    """A second photograph differs in framing, fine detail and light, all at once. An edit seldom does."""
    return (
        placement.reframing < EDGE_TO_EDGE
        or overlay.fidelity > 0.992
        or (overlay.fidelity > 0.9 and overlay.relighting < 0.6)
    )


def _at_most_lettered(overlay: Overlay) -> bool:
    """Lettering leaves the rest of a picture as it was. A subject that moved between two shots does not."""
    if overlay.gap <= 0.35:
        return True
    if overlay.gap > WIDEST_LETTERING:
        return False
    if overlay.central_agreement >= 0.8:
        return overlay.relighting < 1.3
    return overlay.fidelity > 0.98 and overlay.relighting < 0.8

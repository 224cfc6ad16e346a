/** Browsers cut an element off at 17 to 33 million pixels, and lose single pixels before that. */
const TALLEST = 4_000_000;

/**
 * The scroll position in content of any height. Past what a browser can lay out, the scroll bar
 * stands for a share of the content, and the wheel and the keys still move it by single pixels.
 */
export class ScaledScroll {
  top = 0;
  private height = 0;
  /** The scroller's own position when it last agreed with `top`. */
  private agreed = 0;

  constructor(
    private readonly scroller: HTMLElement,
    private readonly spacer: HTMLElement,
    private readonly onScroll: () => void,
  ) {
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop !== this.agreed) this.top = (this.agreed = scroller.scrollTop) * this.scale;
      onScroll();
    });
    scroller.addEventListener("wheel", (event) => this.turn(event), { passive: false });
  }

  resize(height: number): void {
    if (height === this.height) return;
    this.height = height;
    this.spacer.style.height = `${Math.min(height, TALLEST)}px`;
    this.moveTo(this.top);
  }

  moveTo(top: number): void {
    this.top = Math.max(0, Math.min(top, this.height - this.scroller.clientHeight));
    this.scroller.scrollTop = this.top / this.scale;
    this.agreed = this.scroller.scrollTop;
    this.onScroll();
  }

  private get scale(): number {
    const { clientHeight } = this.scroller;
    return this.height <= TALLEST ? 1 : (this.height - clientHeight) / (TALLEST - clientHeight);
  }

  private turn(event: WheelEvent): void {
    if (this.scale === 1 || event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    this.moveTo(this.top + event.deltaY);
  }
}

import type { TimeWindow } from './view.ts'

export interface Painter {
  context: CanvasRenderingContext2D
  width: number
  height: number
  pixelOf(x: number): number
  colour(token: string): string
}

/** Clears the canvas, and sizes it for the screen's pixel density. */
export function painterOf(canvas: HTMLCanvasElement, { from, to }: TimeWindow, width: number, height: number): Painter {
  canvas.width = Math.round(width * devicePixelRatio)
  canvas.height = Math.round(height * devicePixelRatio)
  const context = canvas.getContext('2d') as CanvasRenderingContext2D
  const style = getComputedStyle(canvas)
  const colours = new Map<string, string>()
  const painter: Painter = {
    context,
    width,
    height,
    pixelOf: (x) => ((x - from) / (to - from)) * width,
    colour(token) {
      if (!colours.has(token)) colours.set(token, style.getPropertyValue(`--${token}`))
      return colours.get(token) as string
    },
  }
  context.scale(devicePixelRatio, devicePixelRatio)
  context.font = `10.5px ${style.fontFamily}`
  context.textBaseline = 'middle'
  return painter
}

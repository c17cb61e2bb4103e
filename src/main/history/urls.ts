/** Hides the password in a URL. Over HTTP, a user name on its own is usually a token, so that is hidden too. */
export function maskCredentials(text: string): string {
  return text.replace(/(?<![a-z])([a-z]+):\/\/([^/\s"]*)@/gi, (url, scheme: string, login: string) => {
    if (login.includes(':')) return `${scheme}://${login.slice(0, login.indexOf(':'))}:***@`
    return /^https?$/i.test(scheme) ? `${scheme}://***@` : url
  })
}

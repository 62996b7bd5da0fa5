// The shapes of the server's replies. Only the type checker reads this file.

/**
 * @typedef {{ref: string, headings: string[]}} Named A section, or with no headings a whole page.
 * @typedef {Named & {tokens: number}} Sized
 * @typedef {Sized & {page: string, url: string}} Page
 * @typedef {Sized & {lines: number[]}} Section
 * @typedef {Sized & {above: string[], below: string[]}} MeasuredPick
 * @typedef {Named & {text: string, lines?: number[], picked: boolean, stale: boolean, version: string}} Passage
 * @typedef {{text: string, tokens: number, passages: Passage[], notes: string[]}} Context
 * @typedef {{name: string, refs: string[], question: string | null, project: boolean}} SavedSet
 * @typedef {{do: string, tokens?: number, source?: string, name?: string, library?: string}} NextStep
 * @typedef {{message: string, next?: NextStep[]}} Trouble
 */

/**
 * @typedef {object} Library
 * @property {string} name
 * @property {string} version
 * @property {string} label What its refs start with.
 * @property {string} source
 * @property {number} pages
 * @property {number} tokens
 * @property {number} refreshed
 * @property {boolean} embedded
 * @property {string} generation Differs whenever its pages do.
 */

/**
 * @typedef {object} LibraryDetails
 * @property {{include: string[], exclude: string[], follow: boolean}} options
 * @property {string} embedder
 * @property {string} holds_only
 */

/**
 * @typedef {object} Update
 * @property {Library} library
 * @property {string[]} added
 * @property {string[]} changed
 * @property {string[]} removed
 * @property {number} unchanged
 * @property {number} embedded
 * @property {{kind: string, path: string, reason: string}[]} problems
 * @property {string[]} notes
 */

/**
 * @typedef {object} Overview
 * @property {Library[]} libraries
 * @property {string} shelf_state
 * @property {SavedSet[]} saved
 * @property {number} budget
 * @property {boolean} has_model
 * @property {{is_remote: boolean, is_read_only: boolean}} access
 * @property {boolean} keeps_chats
 */

/**
 * @typedef {object} Meter
 * @property {MeasuredPick[]} picks
 * @property {Record<string, string>} gone
 * @property {number} picked_tokens
 * @property {Context | null} context Null if the picks do not fit.
 * @property {boolean} no_hit_fits
 */

/**
 * @typedef {object} Stretch
 * @property {Page} page
 * @property {string} version
 * @property {string} generation
 * @property {(Section & {html: string, is_continued: boolean})[]} sections
 * @property {Named & {line: number} | null} earlier
 * @property {Named & {line: number} | null} later
 */

/**
 * @typedef {object} Answer
 * @property {{ref: string, quote: string, version: string}[]} citations
 * @property {{input: number, output: number, cache_read: number, cache_write: number}} usage
 * @property {string | null} model
 * @property {boolean} quotations
 * @property {string[]} notes
 * @property {string[]} versions
 * @property {number} seconds
 */

/**
 * @typedef {object} Side
 * @property {string} name
 * @property {number} tokens
 * @property {string[]} sections
 * @property {Passage[]} passages
 * @property {Record<string, number>} overlap
 * @property {Answer | null} answer
 */

/**
 * @typedef {object} Comparison
 * @property {number} budget
 * @property {Side[]} sides
 * @property {number} found
 * @property {{ref: string, tokens: number, found_tokens: number, rank: number | null}[]} picks
 * @property {{ref: string, rank: number | null}[]} extras
 * @property {string[]} notes
 * @property {string[]} versions
 */

/**
 * @typedef {{question: string, answer: Answer, html: string, steps: string[]}} Turn
 * @typedef {{turn: Turn, is_kept: boolean, earlier: number, id: string | null, memory: string | null}} ChatReply
 * @typedef {{id: string, title: string, updated: number}} ChatTitle
 * @typedef {{stage: string, done: number, total: number | null}} Step
 */

/**
 * @typedef {object} Results What each action gives.
 * @property {Overview} overview
 * @property {Page[]} pages
 * @property {{matches: {page: Page, title: string}[], more: number}} find_pages
 * @property {Section[]} sections
 * @property {Stretch} read
 * @property {Passage[]} search
 * @property {Meter} meter
 * @property {{comparison: Comparison, html: Record<string, string>}} compare
 * @property {ChatReply} chat
 * @property {ChatTitle[]} chats
 * @property {{turns: Turn[], library: string[], picks: Named[], budget: number}} open_chat
 * @property {{library: Library, details: LibraryDetails}[]} libraries
 * @property {Update} add
 * @property {Update} refresh
 * @property {Update} embed
 * @property {Library} remove
 * @property {{changes: {text: string, notes: string[]}, html: string}} changes
 * @property {SavedSet} save_picks
 * @property {{picks: Named[], notes: string[]}} load_picks
 * @property {SavedSet} remove_picks
 */

export {};

// dialogs.js - actions that may be refused, and questions before those that cost something.

/** @type {(selector: string, label: string, ...content: Content[]) => HTMLDialogElement} */
function openDialog(selector, label, ...content) {
  const dialog = element(selector, {'aria-label': label, onclose: () => dialog.remove()}, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Runs an action with its button switched off, and tells of a refusal.
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} action
 */
async function attempt(button, action) {
  if (button.getAttribute('aria-disabled')) return;
  button.setAttribute('aria-disabled', 'true');
  await action().catch((problem) => openDialog('dialog', 'That did not work', element('form', {method: 'dialog'},
    element('h2', null, 'That did not work'), notice('error', sentence(problem.message)),
    element('div.actions', null, element('button', null, 'Close')))));
  button.removeAttribute('aria-disabled');
}

/** @type {(words: string, action: () => Promise<unknown>) => HTMLElement} */
function actionButton(words, action) {
  const button = element('button', {onclick: () => attempt(button, action)}, words);
  return button;
}

/**
 * @param {string} question
 * @param {Content} explanation It may hold fields, which must be valid before the action runs.
 * @param {string} words On the button that goes ahead.
 * @param {() => Promise<unknown>} action
 */
function confirmation(question, explanation, words, action) {
  const button = element('button.primary', null, words);
  const proceed = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(button, () => action().then(() => dialog.close()));
  };
  const dialog = openDialog('dialog', question, element('form', {onsubmit: proceed},
    element('h2', null, question), element('div.stack', null, explanation),
    element('div.actions', null, element('button', {type: 'button', onclick: () => dialog.close()}, 'Go back'), button)));
}

# Answers that students are likely to give, for each notebook and each of its exercises. Each takes
# the place of the lines from BEGIN SOLUTION to END SOLUTION. `make notebooks` and the tests require
# the exercise's check to refuse every wrong one with a hint, and to accept every right one.

01-environments:
  1:
    wrong:
      ignores truncation: |
        observation, info = env.reset(seed=seed)
        total, steps, terminated = 0, 0, False
        while not terminated:
            observation, reward, terminated, _, info = env.step(policy(observation, info["action_mask"]))
            total, steps = total + reward, steps + 1
        return total, steps
      returns only the last reward: |
        observation, info = env.reset(seed=seed)
        steps, done = 0, False
        while not done:
            observation, reward, *flags, info = env.step(policy(observation, info["action_mask"]))
            steps, done = steps + 1, any(flags)
        return reward, steps
      keeps the first mask: |
        observation, info = env.reset(seed=seed)
        total, steps, done = 0, 0, False
        while not done:
            observation, reward, *flags, _ = env.step(policy(observation, info["action_mask"]))
            total, steps, done = total + reward, steps + 1, any(flags)
        return total, steps
      keeps the first observation: |
        observation, info = env.reset(seed=seed)
        total, steps, done = 0, 0, False
        while not done:
            _, reward, *flags, info = env.step(policy(observation, info["action_mask"]))
            total, steps, done = total + reward, steps + 1, any(flags)
        return total, steps
      forgets the seed: |
        observation, info = env.reset()
        total, steps, done = 0, 0, False
        while not done:
            observation, reward, *flags, info = env.step(policy(observation, info["action_mask"]))
            total, steps, done = total + reward, steps + 1, any(flags)
        return total, steps
      ignores the policy: |
        observation, info = env.reset(seed=seed)
        total, steps, done = 0, 0, False
        while not done:
            observation, reward, *flags, info = env.step(random_policy(observation, info["action_mask"]))
            total, steps, done = total + reward, steps + 1, any(flags)
        return total, steps
  2:
    wrong:
      ignores the mask: return scores.argmax()
      multiplies by the mask: return (scores * mask).argmax()
      counts only the legal actions: return scores[mask == 1].argmax()
      returns the score: return scores[mask == 1].max()
    right:
      with max: return max(np.flatnonzero(mask), key=scores.__getitem__)
  3:
    wrong:
      stops at the first agent that is done: |
        table.reset(seed=seed)
        totals = dict.fromkeys(table.agents, 0)
        for agent in table.agent_iter():
            seen, reward, terminated, truncated, _ = table.last()
            totals[agent] += reward
            if terminated or truncated:
                break
            table.step(policy(seen["observation"], seen["action_mask"]))
        return totals
      skips the rewards after the end: |
        table.reset(seed=seed)
        totals = dict.fromkeys(table.agents, 0)
        for agent in table.agent_iter():
            seen, reward, terminated, truncated, _ = table.last()
            if terminated or truncated:
                table.step(None)
                continue
            totals[agent] += reward
            table.step(policy(seen["observation"], seen["action_mask"]))
        return totals
      credits the previous agent: |
        table.reset(seed=seed)
        totals, previous = dict.fromkeys(table.agents, 0), table.agent_selection
        for agent in table.agent_iter():
            seen, reward, terminated, truncated, _ = table.last()
            totals[previous] += reward
            previous = agent
            table.step(None if terminated else policy(seen["observation"], seen["action_mask"]))
        return totals

02-q-learning:
  1:
    wrong:
      does not discount: return [sum(rewards[t:]) for t in range(len(rewards))]
      discounts the first reward too: return [sum(gamma ** (k + 1) * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]
      discounts from the start of the episode: return [sum(gamma**k * r for k, r in enumerate(rewards) if k >= t) for t in range(len(rewards))]
      has only the last reward: return [rewards[-1] * gamma ** (len(rewards) - 1 - t) for t in range(len(rewards))]
      is in reverse order: return [sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))][::-1]
    right:
      as an array: return np.array([sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))])
  2:
    wrong:
      ignores the mask: return reward if terminated else reward + gamma * next_values.max()
      multiplies by the mask: return reward if terminated else reward + gamma * (next_values * next_mask).max()
      indexes with the mask's numbers: return reward if terminated else reward + gamma * next_values[next_mask].max()
      bootstraps past the end: return reward + gamma * next_values[next_mask == 1].max()
      stops at a truncation: return reward if terminated or truncated else reward + gamma * next_values[next_mask == 1].max()
      bootstraps past the round limit: return reward if terminated and not truncated else reward + gamma * next_values[next_mask == 1].max()
      takes the mean: return reward if terminated else reward + gamma * next_values[next_mask == 1].mean()
      discounts the reward: return reward if terminated else gamma * (reward + next_values[next_mask == 1].max())
  3:
    wrong:
      takes the maximum: |
        values = {}
        for _ in range(100):
            values = {s: max(action_value(o, values, gamma) for o in a.values()) for s, a in model.items()}
        return values
      sweeps once: "return {s: np.mean([action_value(o, {}, gamma) for o in a.values()]) for s, a in model.items()}"
      uses the global gamma: |
        values = {}
        for _ in range(100):
            values = {s: np.mean([action_value(o, values, GAMMA) for o in a.values()]) for s, a in model.items()}
        return values
      adds the actions up: |
        values = {}
        for _ in range(100):
            values = {s: sum(action_value(o, values, gamma) for o in a.values()) for s, a in model.items()}
        return values

03-hidden-information:
  1:
    wrong:
      names the likeliest wall: return max(belief, key=belief.get)
      names the card that the wall beats: 'return {"H": "G", "G": "F", "F": "H"}[max(belief, key=belief.get)]'
      names the least likely wall: return min(belief, key=belief.get)
      avoids losing to the wall: 'return {"H": "G", "G": "F", "F": "H"}[min(belief, key=belief.get)]'
  2:
    wrong:
      ignores the evidence: return normalised(Counter(map(wall_laid, hands)))
      takes every hand with that card: return normalised(Counter(wall_laid(hand) for hand in hands if kept in hand))
      takes the second card as the kept one: return normalised(Counter(wall_laid(hand) for hand in hands if hand[1] == kept))
      ignores the order of the draws: return normalised(Counter(card for card in "HGF" if wall_laid((card, kept)) == card))
      does not normalise: 'return {card: sum(sorted(h) == sorted([card, kept]) and wall_laid(h) == card for h in hands) / 9 for card in "HGF"}'
    right:
      leaves out impossible cards: |
        walls = [wall_laid(hand) for hand in hands if sorted(hand) == sorted([wall_laid(hand), kept])]
        return {card: walls.count(card) / len(walls) for card in walls}
  3:
    wrong:
      subtracts spent Humans twice: |
        seen = position["discards"] + "".join(s["hand"] + s["walls"] + "F" * s["fev"] + "H" * s["mutants"] for s in position["seats"])
        return normalised({card: 20 - seen.count(card) for card in "HGF"})
      subtracts spent Humans and FEV twice: |
        seen = position["discards"] + "".join(s["hand"] + s["walls"] + "F" * s["fev"] + "HF" * s["mutants"] for s in position["seats"])
        return normalised({card: 20 - seen.count(card) for card in "HGF"})
      forgets the vats: |
        seen = position["discards"] + "".join(s["hand"] + s["walls"] for s in position["seats"])
        return normalised({card: 20 - seen.count(card) for card in "HGF"})
      forgets the discards: |
        seen = "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
        return normalised({card: 20 - seen.count(card) for card in "HGF"})
      forgets the opponent's known walls: |
        me, other = position["seats"]
        seen = position["discards"] + me["hand"] + me["walls"] + "F" * (me["fev"] + other["fev"])
        return normalised({card: 20 - seen.count(card) for card in "HGF"})
      divides by the whole deck: |
        seen = position["discards"] + "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
        return {card: (20 - seen.count(card)) / 60 for card in "HGF"}

04-your-agent:
  1:
    wrong:
      has the pairs backwards: return [m for m in legal_moves if m[:4] == "push" and m[5] + position["seats"][int(m[7])]["walls"]["nesw".index(m[9])] in ("GH", "FG", "HF")]
      has the slots in another order: return [m for m in legal_moves if m[:4] == "push" and m[5] + position["seats"][int(m[7])]["walls"]["nsew".index(m[9])] in ("HG", "GF", "FH")]
      always looks at seat 1: return [m for m in legal_moves if m[:4] == "push" and m[5] + position["seats"][1]["walls"]["nesw".index(m[9])] in ("HG", "GF", "FH")]
      takes any known wall: return [m for m in legal_moves if m[:4] == "push" and position["seats"][int(m[7])]["walls"]["nesw".index(m[9])] != "?"]
      ignores the legal moves: return [f"push {card} 1 {slot}" for slot, wall in zip("nesw", position["seats"][1]["walls"]) for card in "HGF" if card + wall in ("HG", "GF", "FH")]
  2:
    wrong:
      counts both seats: return Counter(entry.turned_up for entry in history if entry.turned_up)
      counts the other seat: return Counter(entry.turned_up for entry in history if entry.seat != seat and entry.turned_up)
      counts other moves too: return Counter(entry.turned_up for entry in history if entry.seat == seat)
      counts only fallen walls: return Counter(entry.turned_up for entry in history if entry.seat == seat and entry.fell)
      counts the pushed cards: return Counter(entry.move[5] for entry in history if entry.seat == seat and entry.turned_up)
  3:
    wrong:
      is only Mixer: return super().choose(view)
      takes any push: return next((move for move in view.legal_moves if move.startswith("push")), None) or super().choose(view)
      passes otherwise: return [*sure_pushes(view.position, view.legal_moves), "pass"][0]
      falls back on Racer: return [*sure_pushes(view.position, view.legal_moves), Racer().choose(view)][0]
    right:
      picks a sure push at random: |
        sure = sure_pushes(view.position, view.legal_moves)
        return view.random.choice(sure) if sure else super().choose(view)

05-monte-carlo:
  1:
    wrong:
      ignores the mask: return epsilon / len(mask) + (1 - epsilon) * (values == values.max())
      multiplies by the mask: return epsilon * mask / mask.sum() + (1 - epsilon) * np.eye(len(mask))[(values * mask).argmax()]
      divides by all the actions: return epsilon * mask / len(mask) + (1 - epsilon) * (values == values[mask == 1].max())
      never explores the best action: return np.where(values == values[mask == 1].max(), 1 - epsilon, epsilon * mask / (mask.sum() - 1))
      overwrites the best action's part: return np.where(values == values[mask == 1].max(), 1 - epsilon, epsilon * mask / mask.sum())
  2:
    wrong:
      is the plain mean: return np.mean(rewards)
      starts from the first reward: |
        value = rewards[0]
        for reward in rewards[1:]:
            value += step_size * (reward - value)
        return value
      swaps the two weights: |
        value = 0
        for reward in rewards:
            value = step_size * value + (1 - step_size) * reward
        return value
      never subtracts the estimate: return step_size * sum(rewards)
  3:
    wrong:
      returns the old agent: return agent
      does not train: return MonteCarloAgent(epsilon=0)
      keeps exploring: |
        learner = MonteCarloAgent(epsilon=0.3)
        learner.learn(*play(learner, opponent, 500))
        return learner
      trains on one batch: |
        learner = MonteCarloAgent(epsilon=0.3)
        learner.learn(*play(learner, opponent, 500))
        learner.epsilon = 0
        return learner

06-policy-gradient:
  1:
    wrong:
      takes the log of 0: return -(probabilities * np.log(probabilities)).sum(axis=1)
      is in bits: return -np.nansum(probabilities * np.log2(probabilities), axis=1)
      has the wrong sign: return np.nansum(probabilities * np.log(probabilities), axis=1)
      sums the columns: return -np.nansum(probabilities * np.log(probabilities), axis=0)
      sums everything: return -np.nansum(probabilities * np.log(probabilities))
      counts the legal actions: return np.log((probabilities > 0).sum(axis=1))
    right:
      adds a tiny number: return -(probabilities * np.log(probabilities + 1e-8)).sum(axis=1)
  2:
    wrong:
      forgets the log: return advantages @ policy.probabilities(observations, masks)[np.arange(len(actions)), actions]
      forgets the advantages: return np.log(policy.probabilities(observations, masks)[np.arange(len(actions)), actions]).sum()
      takes the mean: return (advantages * np.log(policy.probabilities(observations, masks)[np.arange(len(actions)), actions])).mean()
      is a loss: return -advantages @ np.log(policy.probabilities(observations, masks)[np.arange(len(actions)), actions])
      does not sum: return advantages * np.log(policy.probabilities(observations, masks)[np.arange(len(actions)), actions])
      takes the likeliest action: return advantages @ np.log(policy.probabilities(observations, masks).max(axis=1))
  3:
    wrong:
      takes standard deviations: return gradients.std(axis=0).sum()
      takes one variance of everything: return gradients.var()
      takes the mean: return gradients.var(axis=0).mean()
      uses the wrong axis: return gradients.var(axis=1).sum()
      does not sum: return gradients.var(axis=0)
    right:
      with Bessel's correction: return gradients.var(axis=0, ddof=1).sum()

07-ppo:
  1:
    wrong:
      does not clip: return ratios * advantages
      always clips: return ratios.clip(1 - clip, 1 + clip) * advantages
      takes the larger product: return np.maximum(ratios * advantages, ratios.clip(1 - clip, 1 + clip) * advantages)
      takes the smaller ratio: return np.minimum(ratios, ratios.clip(1 - clip, 1 + clip)) * advantages
      clips the product: return np.minimum(ratios * advantages, (ratios * advantages).clip(1 - clip, 1 + clip))
      has a fixed clip: return np.minimum(ratios * advantages, ratios.clip(0.8, 1.2) * advantages)
  2:
    wrong:
      uses the win rate: return min(curve[(curve.opponent == opponent) & (curve.win_rate > 0.5)].steps, default=None)
      uses the upper end: return min(curve[(curve.opponent == opponent) & (curve.high > 0.5)].steps, default=None)
      takes the last step: return max(curve[(curve.opponent == opponent) & (curve.low > 0.5)].steps, default=None)
      ignores the opponent: return min(curve[curve.low > 0.5].steps, default=None)
      gives NaN for never: return curve[(curve.opponent == opponent) & (curve.low > 0.5)].steps.min()
  3:
    wrong:
      keeps the steps: 'return settings | {"imitation_steps": 180_000}'
      does not imitate: 'return settings | {"steps": 100_000, "evaluations": 1, "baselines": ["random"]}'

08-self-play:
  1:
    wrong:
      is uniform: return [1 / 3, 1 / 3, 1 / 3]
      lays only Humans: return [1, 0, 0]
      is the attacker's policy: return [0.25, 0.25, 0.5]
      halves the Humans: return [0.2, 0.4, 0.4]
      is in per cent: return [50, 25, 25]
  2:
    wrong:
      keeps negative regrets: return regrets / regrets.sum()
      takes absolute values: return abs(regrets) / abs(regrets).sum()
      is a softmax: return np.exp(regrets) / np.exp(regrets).sum()
      divides by zero: return regrets.clip(0) / regrets.clip(0).sum()
      assumes three actions: return regrets.clip(0) / regrets.clip(0).sum() if regrets.max() > 0 else np.full(3, 1 / 3)
      changes the regrets: |
        regrets[regrets < 0] = 0
        return regrets / regrets.sum() if regrets.any() else np.full(len(regrets), 1 / len(regrets))

09-regularised-self-play:
  1:
    wrong:
      is reversed: return np.nansum(reference * np.log(reference / policy))
      is the cross-entropy: return -np.nansum(policy * np.log(reference))
      is in bits: return np.nansum(policy * np.log2(policy / reference))
      has the wrong sign: return np.nansum(policy * np.log(reference / policy))
      takes the log of 0: return np.sum(policy * np.log(policy / reference))
  2:
    wrong:
      returns the logits: return (values + beta * np.log(reference)) / (alpha + beta)
      ignores the reference: return (odds := np.exp(values / (alpha + beta))) / odds.sum()
      forgets the log: return (odds := np.exp((values + beta * reference) / (alpha + beta))) / odds.sum()
      multiplies by the whole reference: return (odds := reference * np.exp(values / (alpha + beta))) / odds.sum()
      ignores alpha: return (odds := reference * np.exp(values / beta)) / odds.sum()
    right:
      as a product: return (odds := reference ** (beta / (alpha + beta)) * np.exp(values / (alpha + beta))) / odds.sum()

10-measuring-and-balancing:
  1:
    wrong:
      forgets the square: return 1.96 * 0.5 / margin
      forgets 1.96: return 0.25 / margin**2
      does not square 1.96: return 1.96 * 0.25 / margin**2
      has p for p(1 - p): return 1.96**2 * 0.5 / margin**2
      takes the margin as the whole width: return (1.96 / margin) ** 2
    right:
      rounds up: return int(np.ceil((1.96 * 0.5 / margin) ** 2))
      rounds 1.96 to 2: return 1 / margin**2
  2:
    wrong:
      reports the winning score: return max([(test(each), each) for each in candidates])[::-1]
      averages both tests: |
        score, best = max((test(each), each) for each in candidates)
        return best, (score + test(best)) / 2
      reports the mean of all candidates: |
        scores = {each: test(each) for each in candidates}
        return max(scores, key=scores.get), np.mean(list(scores.values()))
      reports the best of a second round: return max(candidates, key=test), max(map(test, candidates))
      picks the worst: return (best := min(candidates, key=test)), test(best)
    right:
      tests the winner several times: return (best := max(candidates, key=test)), np.mean([test(best) for _ in range(5)])
  3:
    wrong:
      changes nothing: return Rules(**peace)
      allows pushes again: return Rules(finish_round=True, max_rounds=60)
      raises the round limit: 'return Rules(**peace | {"max_rounds": 500})'
      lowers the goal: return Rules(**peace, mutants_to_win=1)
    right:
      lifts the hand limit: return Rules(**peace, hand_limit=30)

11-writing-an-effect:
  1:
    wrong:
      lets the attacker draw: return Effect(when="wall_holds", do="draw")
      lets all rivals draw: return Effect(when="wall_holds", who="rivals", do="draw")
      lets everyone draw: return Effect(when="wall_holds", who="everyone", do="draw")
      has the other event: return Effect(when="wall_falls", who="other", do="draw")
      has a condition: return Effect(when="wall_holds", who="other", do="draw", card="H")
  2:
    wrong:
      has no condition: return Effect(when="wall_falls", do="steal_card")
      asks for a Ghoul wall: return Effect(when="wall_falls", wall="G", do="steal_card")
      steals from the vat: return Effect(when="wall_falls", card="G", do="steal_fev")
      steals from all rivals: return Effect(when="wall_falls", card="G", who="rivals", do="steal_card")
      has the other event: return Effect(when="wall_holds", card="G", do="steal_card")
    right:
      asks for an FEV wall: return Effect(when="wall_falls", wall="F", do="steal_card")
  3:
    wrong:
      is fair for one agent only: return catch_up
      helps the wrong seat: return Effect(when="make", seats=[1], who="rivals", do="draw")
      helps too much: return Effect(when="turn_starts", seats=[1], if_="behind", do="draw")

12-wasteland:
  1:
    wrong:
      has Agility 9: return wasteland.Build(name="L", special=[5, 4, 5, 8, 3, 9, 6], tags=["speech", "firearms", "sneak"])
      has Endurance 4: return wasteland.Build(name="L", special=[5, 4, 4, 8, 3, 10, 6], tags=["speech", "firearms", "sneak"])
      has Charisma 7: return wasteland.Build(name="L", special=[5, 4, 5, 7, 3, 10, 6], tags=["speech", "firearms", "sneak"])
  2:
    wrong:
      pays the potential itself: return [*potentials[:-1], potentials[-1] + final_reward]
      keeps the last potential: return [*(gamma * b - a for a, b in zip(potentials, potentials[1:])), final_reward]
      forgets the final reward: return gamma * np.array([*potentials[1:], 0]) - potentials
      pays the final reward each time: return gamma * np.array([*potentials[1:], 0]) - potentials + final_reward
      forgets gamma: return np.diff([*potentials, final_reward])
      discounts the whole change: return gamma * np.diff([*potentials, 0]) + final_reward * np.eye(len(potentials))[-1]

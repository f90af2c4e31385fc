package github

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Comment is what somebody wrote in a review of a pull request.
type Comment struct {
	// Author is a login. That of an app ends in [bot].
	Author string
	// Writer reports that the author is a person with write access to the repository.
	Writer bool
	// Path and Line are empty for the summary of a review.
	Path string
	Line int
	Body string
	// Resolved is true once its thread is marked so.
	Resolved bool
	// Outdated reports that its lines have changed since.
	Outdated bool
}

// authorAssociation would not do: a member or a collaborator may have no more than read access.
const (
	threadFields = `reviewThreads(first:50, after:$after) { pageInfo { hasNextPage endCursor }
		nodes { isResolved isOutdated path line originalLine
			comments(first:100) { nodes { body state isMinimized author { __typename login } pullRequestReview { authorCanPushToRepository } } } } }`
	reviewFields = `reviews(first:100, after:$after) { pageInfo { hasNextPage endCursor }
		nodes { body state isMinimized authorCanPushToRepository author { __typename login } } }`
)

// Comments returns the summaries of the reviews that ask for changes, then the comments of every
// thread in order. It leaves out those that are hidden or not yet submitted.
func (c *Client) Comments(ctx context.Context, number int) ([]Comment, error) {
	reviews, err := c.allPages(ctx, number, "reviews", reviewFields)
	if err != nil {
		return nil, err
	}
	threads, err := c.allPages(ctx, number, "reviewThreads", threadFields)
	if err != nil {
		return nil, err
	}
	var comments []Comment
	add := func(node gjson.Result, canPush bool, comment Comment) {
		comment.Author, comment.Body = authorOf(node), strings.TrimSpace(node.Get("body").String())
		comment.Writer = canPush && !strings.HasSuffix(comment.Author, botSuffix)
		if comment.Body != "" && !node.Get("isMinimized").Bool() && node.Get("state").String() != "PENDING" {
			comments = append(comments, comment)
		}
	}
	for i, review := range reviews {
		if review.Get("state").String() == ChangesRequested {
			approvedSince := slices.ContainsFunc(reviews[i+1:], func(later gjson.Result) bool {
				return later.Get("state").String() == "APPROVED" && authorOf(later) == authorOf(review)
			})
			add(review, review.Get("authorCanPushToRepository").Bool(), Comment{Resolved: approvedSince})
		}
	}
	for _, thread := range threads {
		for _, node := range thread.Get("comments.nodes").Array() {
			add(node, node.Get("pullRequestReview.authorCanPushToRepository").Bool(), Comment{
				Path: thread.Get("path").String(), Line: int(cmp.Or(thread.Get("line").Int(), thread.Get("originalLine").Int())),
				Resolved: thread.Get("isResolved").Bool(), Outdated: thread.Get("isOutdated").Bool(),
			})
		}
	}
	return comments, nil
}

// allPages returns the nodes of the connection that fields select.
func (c *Client) allPages(ctx context.Context, number int, connection, fields string) ([]gjson.Result, error) {
	var nodes []gjson.Result
	for after := ""; ; {
		pr, _, err := c.selectFrom(ctx, number, fields, after)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, pr.Get(connection+".nodes").Array()...)
		if after = nextPage(pr.Get(connection)); after == "" {
			return nodes, nil
		}
	}
}

const botSuffix = "[bot]"

// authorOf spells a login as GitHub's pages do. A deleted account is "ghost" there.
func authorOf(node gjson.Result) string {
	login := cmp.Or(node.Get("author.login").String(), "ghost")
	if node.Get("author.__typename").String() == "Bot" {
		return strings.TrimSuffix(login, botSuffix) + botSuffix
	}
	return login
}

// Trusted reports whether the author has write access or is among those named.
// An app may be named without its [bot], but NAME[bot] never means the person NAME.
func (c Comment) Trusted(named []string) bool {
	return c.Writer || slices.ContainsFunc(named, func(name string) bool {
		name = strings.TrimPrefix(strings.TrimSpace(name), "@")
		return strings.EqualFold(name, c.Author) || strings.EqualFold(name+botSuffix, c.Author)
	})
}
